import { h } from "../core/dom.js";
import { href, namedServer } from "../core/navigation.js";
import { trouble } from "../core/pulse.js";
import { time } from "./text.js";

/** @type {Record<string, string>} */
const causes = {
  silent: "It may be frozen, or changing map.",
  unreachable: "It is stopped, or cannot be reached.",
};

/**
 * What the banner says while a game does not answer.
 * @param {string} server
 */
export function gameWarning(server) {
  const pulse = trouble(server);
  if (!pulse) return undefined;
  const { state = "", lastHeardAt } = pulse;
  return [
    `${namedServer() ?? "The game"} does not answer. `,
    h("span", {}, causes[state], lastHeardAt && [" It was last heard at ", time(lastHeardAt), "."]),
    location.pathname !== "/" && [" ", h("a", { href: href("/") }, "What to check")],
  ];
}
