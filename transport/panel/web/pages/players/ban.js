/** @import { Output } from "#router" */
import { ask } from "../../components/dialog.js";
import { theirs, time } from "../../components/text.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { moderate } from "../overview/moderation.js";

/** @typedef {Output<"list_bans">["bans"][number]} Ban */

/** @param {string} words */
const unknown = (words) => h("span", { class: "muted" }, words);

/** @param {number} minutes */
export function banLength(minutes) {
  if (minutes === 0) return "good";
  if (minutes % 1440 === 0) return counted(minutes / 1440, "day");
  return minutes % 60 === 0 ? counted(minutes / 60, "hour") : counted(minutes, "minute");
}

/** @param {Ban} ban */
export function banEnd({ permanent, until, minutes = 0 }) {
  if (permanent) return "For good";
  return until ? ["Until ", time(until)] : unknown(`For ${banLength(minutes)}, end not known`);
}

/** @param {Ban} ban */
export function banReason({ reason, unknown: missing = [] }) {
  return reason ? theirs(reason) : unknown(missing.includes("reason") ? "Reason not known" : "No reason given");
}

/** @param {Ban} ban */
export function banMaker({ by, at, keeper }) {
  return [by ? ["By ", theirs(by)] : "Not known by whom", at && [", ", time(at)], keeper === "sourcebans" && ", in SourceBans++"];
}

/**
 * @param {string} server
 * @param {string} steamid
 * @param {string | undefined} name
 */
export function liftBan(server, steamid, name) {
  return ask({
    title: "Lift this ban?",
    body: h("p", {}, theirs(name, "player"), " ", h("code", {}, steamid), " can join again at once."),
    submit: "Unban",
    action: () => moderate({ server, action: "unban", steamid }, `Unbanned ${name || steamid}`),
  });
}
