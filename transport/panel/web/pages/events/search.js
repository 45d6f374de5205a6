/** @import { Input, Output } from "#router" */
import { query } from "../../core/api.js";

/** @typedef {Output<"get_event_log">} Page */

/**
 * Finds the events that have the words in a player's name or id, in their text, or as their kind.
 * @param {Input<"get_event_log">} request
 * @param {string} words
 * @returns {Promise<Page>}
 */
export async function searchEvents(request, words) {
  if (!words) return query("get_event_log", request);
  const mayBeKind = /^[a-z]\w*_\w+$|^(gap|hitch)$/.test(words) && words.length <= 64 && !request.actions?.length;
  const [byPlayer, ...others] = await Promise.all([
    query("get_event_log", { ...request, player: words }),
    query("get_event_log", { ...request, text: words }),
    ...(mayBeKind ? [query("get_event_log", { ...request, actions: [words] })] : []),
  ]);
  const pages = [byPlayer, ...others];
  // Below where any of the searches stopped, the others would show only a part of what matches.
  const before = Math.max(...pages.map((page) => page.before ?? 0));
  const entries = pages.flatMap((page) => page.entries).filter(({ id }) => id >= before);
  const furthest = pages.slice(0, 2).find((page) => (page.before ?? 0) === before) ?? byPlayer;
  return { ...furthest, entries, more: before > 0, before: before || undefined };
}
