/** @import { Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
import { card } from "../../components/layout.js";
import { badge, notice } from "../../components/text.js";
import { messageOf, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { can } from "../../core/session.js";

/**
 * @typedef {object} Health
 * @property {Output<"bridge_status">} link
 * @property {Output<"get_live_state">} [state]
 * @property {string} [stateError]
 * @property {Pick<Output<"doctor">["checks"][number], "status" | "detail" | "fix">[]} advice
 */

/**
 * @param {string} server
 * @param {Health} [previous]
 * @returns {Promise<Health>}
 */
export async function loadHealth(server, previous) {
  const [link, game] = await Promise.all([
    query("bridge_status", { server }),
    query("get_live_state", { server }).then(
      (state) => ({ state }),
      (error) => ({ stateError: messageOf(error) }),
    ),
  ]);
  if (link.responsive || !can("doctor")) {
    const status = link.connected ? "warn" : "fail";
    return { link, ...game, advice: link.problems.map(({ message, remedy }) => ({ status, detail: message, fix: remedy })) };
  }
  // The doctor runs the compiler, so it is asked again only when the fault changes.
  if (previous && JSON.stringify(previous.link.problems) === JSON.stringify(link.problems))
    return { link, ...game, advice: previous.advice };
  const { checks } = await query("doctor", { server });
  return { link, ...game, advice: ["fail", "warn"].flatMap((gravity) => checks.filter(({ status }) => status === gravity)) };
}

/** @param {Health} found */
export function health({ link, state, stateError, advice }) {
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
      figure("Link", linkState(link), [
        link.roundTripMs !== undefined && `${link.roundTripMs.toFixed(1)} ms`,
        link.roundTripMs !== undefined && plugin && " · ",
        plugin && `bridge ${plugin}`,
      ]),
    ),
    advice.length > 0 && card({ title: "What to check", className: "advice" }, h("ul", {}, advice.map(finding))),
    link.connected && stateError && notice("bad", stateError),
  ];
}

/**
 * @param {string} label
 * @param {Child} value
 * @param {Child} note
 */
function figure(label, value, note) {
  return h("div", {}, h("dt", {}, label), h("dd", { class: "value" }, value), h("dd", { class: "hint" }, note));
}

/** @param {Health["link"]} link */
function linkState({ connected, responsive, carrier }) {
  if (!connected) return h("span", { class: "lamp bad" }, "No link");
  if (!responsive) return h("span", { class: "lamp warn" }, "No bridge");
  return h("span", { class: "lamp good" }, carrier === "rcon" ? "RCON" : "Socket");
}

/** @param {Health["advice"][number]} check */
function finding({ status, detail, fix }) {
  return h(
    "li",
    {},
    status === "fail" ? badge("bad", "fault") : badge("warn", "warning"),
    h("div", {}, h("p", {}, withCode(detail)), fix && h("p", { class: "muted" }, withCode(fix))),
  );
}

/** @param {string} text in which backquotes mark code */
function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}
