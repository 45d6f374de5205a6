/** @import { Child } from "../core/dom.js" */
import { hasCode, messageOf, unreachable } from "../core/api.js";
import { h, patch, show } from "../core/dom.js";
import { refreshes } from "../core/live.js";
import { every, paced } from "../core/pace.js";
import { slowdown } from "../core/pulse.js";
import { button } from "./button.js";
import { notice } from "./text.js";

/** @typedef {{ element: HTMLElement, reload: () => Promise<void>, refresh: () => Promise<void> }} Resource */

/** These keep a burst of events from spending the account's budget of calls. */
const pauseMilliseconds = 500;
const longestPauseMilliseconds = 4000;

/** No poll is slowed down to more than this. */
const slowestPollSeconds = 30;

/**
 * A part of a page that loads its own data: it shows that it is loading or why it failed,
 * and loads again when the stream reopens or the game answers again. Call reload for what the user did, and refresh for what others did.
 * @template Data
 * @param {{ signal: AbortSignal }} view
 * @param {object} options
 * @param {() => Promise<Data>} options.load
 * @param {(data: Data) => Child} options.render
 * @param {number} [options.pollSeconds] stretched on RCON, where the engine logs each command
 * @returns {Resource}
 */
export function resource({ signal }, { load, render, pollSeconds }) {
  const element = h("div", { class: "resource" }, loading());
  let drawn = false;
  let latest = 0;
  let pollsSkipped = 0;

  async function reload() {
    if (signal.aborted) return;
    const mine = ++latest;
    const superseded = () => signal.aborted || mine !== latest;
    try {
      const data = await load();
      if (superseded()) return;
      (drawn ? patch : show)(element, render(data));
      drawn = true;
    } catch (error) {
      // The banner already says that the process is gone, and the last data beats none.
      if (superseded() || (drawn && hasCode(error, unreachable))) return;
      (drawn ? show : patch)(element, failure(error, reload));
      drawn = false;
    }
  }

  /** @param {number} seconds */
  function poll(seconds) {
    if (++pollsSkipped < Math.min(slowdown(), slowestPollSeconds / seconds)) return;
    pollsSkipped = 0;
    refresh();
  }

  const refresh = paced(reload, pauseMilliseconds, longestPauseMilliseconds);
  refreshes.listen(refresh, signal);
  if (pollSeconds) every(pollSeconds, () => poll(pollSeconds), signal);
  refresh();
  return { element, reload, refresh };
}

function loading() {
  return h("p", { class: "loading", role: "status" }, "Loading…");
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
function failure(error, retry) {
  const again = button("Try again", retry, { class: "small" });
  // What this server is not set up for is no cause for alarm.
  const tone = hasCode(error, "PRECONDITION_FAILED") ? "plain" : "bad";
  return h("div", { class: "failure", role: "alert" }, notice(tone, h("span", {}, messageOf(error)), again));
}
