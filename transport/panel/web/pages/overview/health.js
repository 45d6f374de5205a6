/** @import { Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
import { card } from "../../components/layout.js";
import { badge } from "../../components/text.js";
import { query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { trouble } from "../../core/pulse.js";
import { can } from "../../core/session.js";
import { inPersonsWords } from "../../core/wording.js";

/**
 * @typedef {object} Health
 * @property {Output<"bridge_status">} link
 * @property {number} at when it was read, in milliseconds
 * @property {Pick<Output<"doctor">["checks"][number], "status" | "detail" | "fix">[]} advice
 */

/** A link that works is not checked as often as the scores are read, since the pulse watches it. */
const recheckMilliseconds = 30_000;

/**
 * @param {string} server
 * @param {Health} [previous]
 * @returns {Promise<Health>}
 */
export async function loadHealth(server, previous) {
  const at = Date.now();
  const untroubled = previous?.link.responsive && !trouble(server);
  if (untroubled && at - previous.at < recheckMilliseconds) return previous;
  const link = await query("bridge_status", { server });
  if (link.responsive || !can("doctor")) {
    const status = link.connected ? "warn" : "fail";
    return { link, at, advice: link.problems.map(({ message, remedy }) => ({ status, detail: message, fix: remedy })) };
  }
  // The doctor runs the compiler, so it is asked again only when the fault changes.
  if (previous && JSON.stringify(previous.link.problems) === JSON.stringify(link.problems))
    return { link, at, advice: previous.advice };
  const { checks } = await query("doctor", { server });
  const findings = ["fail", "warn"].flatMap((gravity) => checks.filter(({ status }) => status === gravity));
  /** @param {{ detail: string }} check */
  const isOfTheLink = ({ detail }) => Number(link.problems.some(({ message }) => detail.startsWith(message)));
  return { link, at, advice: findings.toSorted((a, b) => isOfTheLink(b) - isOfTheLink(a)) };
}

/**
 * @param {Health} found
 * @param {Output<"get_live_state"> | undefined} state
 * @param {Output<"pulse">["state"] | undefined} pulse of a game that does not answer
 */
export function health({ link, advice }, state, pulse) {
  const { plugin, sourcemod } = link.versions;
  return [
    h(
      "dl",
      { class: "card figures" },
      figure("Map", h("span", { class: "mono" }, state?.map ?? "–"), sourcemod && `SourceMod ${sourcemod}`),
      figure(
        "Players",
        state ? [state.humans, h("span", { class: "muted" }, ` / ${state.maxplayers}`)] : "–",
        state && (link.hibernating ? "Hibernating" : `and ${counted(state.bots, "bot")}`),
      ),
      figure(
        "Link",
        linkState(link, pulse),
        [!pulse && link.roundTripMs !== undefined && `${link.roundTripMs.toFixed(1)} ms`, plugin && `bridge ${plugin}`]
          .filter(Boolean)
          .join(" · "),
      ),
    ),
    advice.length > 0 && card({ title: "What to check", className: "advice" }, h("ul", {}, advice.map(finding))),
  ];
}

/**
 * @param {string} label
 * @param {Child} value
 * @param {Child} note
 */
export function figure(label, value, note) {
  return h("div", {}, h("dt", {}, label), h("dd", { class: "value" }, value), h("dd", { class: "hint" }, note));
}

/**
 * @param {Health["link"]} link
 * @param {Output<"pulse">["state"] | undefined} pulse
 */
function linkState({ connected, responsive, carrier }, pulse) {
  if (pulse === "silent") return h("span", { class: "lamp bad" }, "No answer");
  if (pulse || !connected) return h("span", { class: "lamp bad" }, "No link");
  if (!responsive) return h("span", { class: "lamp warn" }, "No bridge");
  return h("span", { class: "lamp good" }, carrier === "rcon" ? "RCON" : "Socket");
}

/** @param {Health["advice"][number]} check */
function finding({ status, detail, fix }) {
  // The remedies are on the host, and in the config.
  const remedy = can("doctor") ? fix : "Tell an admin if it lasts.";
  return h(
    "li",
    {},
    status === "fail" ? badge("bad", "fault") : badge("warn", "warning"),
    h("div", {}, h("p", {}, withCode(detail)), remedy && h("p", { class: "muted" }, withCode(remedy))),
  );
}

/** @param {string} text in which backquotes mark code */
export function withCode(text) {
  return inPersonsWords(text)
    .split("`")
    .map((part, index) => (index % 2 ? h("code", {}, part) : part));
}
