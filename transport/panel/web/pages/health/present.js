/** @import { Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
/** @import { View } from "../../core/navigation.js" */
import { button } from "../../components/button.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { badge, notice, time } from "../../components/text.js";
import { query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { gameEvents } from "../../core/live.js";
import { href } from "../../core/navigation.js";
import { pulseChanges } from "../../core/pulse.js";
import { can } from "../../core/session.js";
import { figure, withCode } from "../overview/health.js";
import { milliseconds, span } from "./format.js";

/** @typedef {Output<"bridge_status">} Status */

/**
 * How the game runs now, and what is wrong with it.
 * @param {View} view
 * @param {(() => unknown) | undefined} startProfile
 * @param {() => unknown} showOutages
 */
export function present(view, startProfile, showOutages) {
  const { element, refresh } = resource(view, {
    pollSeconds: 10,
    load: () => query("bridge_status", { server: view.server }),
    render: (status) => [
      figures(status, showOutages),
      untimed(status),
      status.problems.length > 0 &&
        card(
          { title: "Problems", className: "advice" },
          h(
            "ul",
            {},
            status.problems.map((found) => problem(found, status, startProfile)),
          ),
        ),
    ],
  });
  gameEvents.listen(({ action }) => ["hitch", "server_down", "server_up"].includes(action) && refresh(), view.signal);
  pulseChanges.listen(refresh, view.signal);
  return element;
}

/**
 * @param {Status} status
 * @param {() => unknown} showOutages
 */
function figures({ carrier, hibernating, frames, uptimeSeconds, lastHeardAt }, showOutages) {
  const up = uptimeSeconds === undefined ? "Up" : `Up ${span(uptimeSeconds)}`;
  return h(
    "dl",
    { class: "card figures" },
    carrier !== "none" // a frozen game is still connected
      ? figure("Game", h("span", { class: "lamp good" }, up), hibernating ? "Hibernating" : "It answers")
      : figure(
          "Game",
          h("span", { class: "lamp bad" }, "No answer"),
          lastHeardAt && [h("div", {}, "Last heard ", time(lastHeardAt)), button("See why", showOutages, { class: "small" })],
        ),
    figure("Usual frame", frames ? milliseconds(frames.p50Ms) : "–", "One tick of TF2 is 15 ms"),
    figure("Hitches in 5 minutes", frames?.hitches ?? "–", frames && `Longest frame ${milliseconds(frames.maxMs)}`),
  );
}

/**
 * Says why a game that answers will never have frame times.
 * @param {Status} status
 */
function untimed({ carrier, versions, uptimeSeconds, noFrames }) {
  if (versions.plugin === "simulated")
    return notice(
      "plain",
      "This game is simulated. It runs no frames and no plugins, so there is nothing to time or to profile.",
    );
  const advice = "Frame times need this version's bridge plugin, which `sourcemod-mcp init` installs.";
  const lacksThem = carrier !== "none" && !noFrames && uptimeSeconds === undefined;
  return lacksThem && notice("plain", h("span", {}, withCode(advice)));
}

/**
 * @param {Status["problems"][number]} found
 * @param {Status} status
 * @param {(() => unknown) | undefined} startProfile
 */
function problem({ code, message, remedy }, { carrier }, startProfile) {
  /** @type {Child} */
  let next = h("p", { class: "muted" }, withCode(remedy));
  if (code === "hitches") {
    next = startProfile
      ? button("Find the cause", startProfile, { class: "small" })
      : h("p", { class: "muted" }, "An admin can find the cause on this page while it lags.");
  } else if (code.startsWith("handles_")) {
    const count = can("get_handles") && h("a", { href: href("/plugins") }, "Count each plugin's handles");
    next = h("p", { class: "muted" }, "Reloading a plugin frees its handles. ", count);
  }
  return h(
    "li",
    { "data-key": code },
    carrier === "none" ? badge("bad", "fault") : badge("warn", "warning"),
    h("div", {}, h("p", {}, withCode(message)), next),
  );
}
