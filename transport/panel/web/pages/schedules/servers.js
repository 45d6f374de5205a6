/** @import { Schedule } from "../schedules.js" */
import { checkbox } from "../../components/form.js";
import { h } from "../../core/dom.js";
import { session } from "../../core/session.js";

/** @typedef {{ tool: string, arguments: Record<string, unknown> }} Call */
/** @typedef {{ servers: string[], stopOnFailure?: boolean }} Places `*` among the servers is all the others */

/**
 * A schedule for several servers is one of on_servers, which a person need not know.
 * @param {Schedule} schedule
 * @returns {Call & Places}
 */
export function unwrap({ tool, arguments: given, server }) {
  if (tool !== "on_servers") {
    return { tool, arguments: /** @type {Call["arguments"]} */ (given), servers: server ? [server] : [] };
  }
  const inner = /** @type {Partial<Call & Places>} */ (given);
  return {
    tool: String(inner.tool),
    arguments: unquoted(inner.arguments || {}),
    servers: unquoted(inner.servers ?? []),
    stopOnFailure: String(inner.stopOnFailure) === "true",
  };
}

/**
 * Some agents send a list or an object as a string that holds one.
 * @template T
 * @param {T} value
 * @returns {T}
 */
function unquoted(value) {
  return typeof value === "string" ? JSON.parse(value) : value;
}

/**
 * @param {Call} call
 * @param {Places} places
 */
export function wrap(call, { servers, stopOnFailure }) {
  if (servers.length === 1 && servers[0] !== "*") return { ...call, server: servers[0] };
  return { tool: "on_servers", arguments: { ...call, servers, stopOnFailure } };
}

/** @param {string[]} servers */
export function serversInWords(servers) {
  const all = servers.length > 1 ? "all the others" : "every server";
  const names = servers.map((name) => (name === "*" ? all : name));
  return names.length > 0 && ` on ${new Intl.ListFormat("en").format(names)}`;
}

/** @param {Places} before */
export function serverFields(before) {
  const boxes = session.servers.map(({ name }) => ({ name, ...checkbox(name) }));
  const inOrder = checkbox("One at a time, stopping at the first that fails or is skipped");
  for (const { name, check } of boxes) check(before.servers.includes(name) || before.servers.includes("*"));
  inOrder.check(Boolean(before.stopOnFailure));
  const chosen = () => boxes.filter(({ checked }) => checked()).map(({ name }) => name);
  const atFirst = String(chosen());
  const offerOrder = () => (inOrder.element.hidden = chosen().length < 2);
  offerOrder();

  return {
    element: h(
      "fieldset",
      { class: "several", hidden: boxes.length < 2 && atFirst !== "", onchange: offerOrder },
      h("legend", {}, "Servers"),
      boxes.map(({ element }) => element),
      inOrder.element,
    ),
    /** @returns {Places} */
    read() {
      if (chosen().length === 0) throw new Error("Choose at least one server.");
      // The boxes cannot show an order or a `*`, so these stay while the boxes are left alone.
      const exist = before.servers.every((name) => name === "*" || chosen().includes(name));
      return { servers: exist && String(chosen()) === atFirst ? before.servers : chosen(), stopOnFailure: inOrder.checked() };
    },
  };
}
