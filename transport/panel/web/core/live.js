/**
 * The tab's one stream. A browser allows six connections to a host, so a page hears either game events or activity,
 * and a hidden tab hears nothing. Each opening makes the page read its data again, which covers whatever it missed.
 */

/** @import { Output } from "#router" */
/** @import { Topic } from "./topic.js" */
import { subscribe, unreachable } from "./api.js";
import { sleep } from "./pace.js";
import { checkSession, confirmSession } from "./session.js";
import { topic } from "./topic.js";

/** @typedef {Output<"events.stream">} GameEvent */
/** @typedef {Output<"activity.watch">} Activity */
/** @typedef {{ path: "events.stream", input: { server: string } } | { path: "activity.watch", input: {} }} Source */

const reopenMilliseconds = 1000;
const refusedMilliseconds = 5000;

export const gameEvents = /** @type {Topic<GameEvent>} */ (topic());
export const activity = /** @type {Topic<Activity>} */ (topic());

/** Published when what a page shows may be out of date. */
export const refreshes = /** @type {Topic<void>} */ (topic());

/** @type {Source | undefined} */
let source;
/** @type {(() => void) | undefined} */
let close;

/** @param {Source | undefined} wanted */
export function follow(wanted) {
  if (JSON.stringify(wanted) === JSON.stringify(source)) return;
  source = wanted;
  reopen();
}

/**
 * Calls listener when anyone, on any device, has made a change that can bear on this server.
 * @param {{ server: string, signal: AbortSignal }} view
 * @param {(entry: Activity) => unknown} listener
 */
export function onWrite({ server, signal }, listener) {
  activity.listen((entry) => (entry.server ?? server) === server && listener(entry), signal);
}

function reopen() {
  close?.();
  close = undefined;
  if (!source || document.hidden) return;
  const updates = /** @type {Topic<unknown>} */ (source.path === "events.stream" ? gameEvents : activity);
  const mine = subscribe(source.path, source.input, {
    opened() {
      refreshes.publish();
      confirmSession(); // a change of role closes an open stream, but may have come between two
    },
    data: updates.publish,
    async ended(error) {
      const refused = error && ![unreachable, "SERVICE_UNAVAILABLE"].includes(error.code);
      await Promise.all([checkSession(), sleep(refused ? refusedMilliseconds : reopenMilliseconds)]);
      if (close === mine) reopen();
    },
  });
  close = mine;
}

document.addEventListener("visibilitychange", reopen);
