import { theirs } from "../../components/text.js";
import { h } from "../../core/dom.js";
import { href } from "../../core/navigation.js";

/**
 * A name that leads to its player's story.
 * @param {string | undefined} name
 * @param {string | undefined} steamid
 */
export function playerLink(name, steamid) {
  return h("a", { href: href("/players", { q: steamid || name }) }, theirs(name || steamid));
}
