/** @import { Topic } from "./topic.js" */
import { session } from "./session.js";
import { topic } from "./topic.js";

/**
 * What a page is drawn for.
 * @typedef {object} View
 * @property {string} server
 * @property {URLSearchParams} params
 * @property {AbortSignal} signal aborted when the page is left
 */

/** @typedef {Record<string, string | number | undefined>} Params */

export const navigations = /** @type {Topic<void>} */ (topic());

export function currentServer() {
  return new URLSearchParams(location.search).get("server") ?? session.servers[0]?.name ?? "";
}

/** The current server's name where it must be said, which is when there are several. */
export function namedServer() {
  return session.servers.length > 1 ? currentServer() : undefined;
}

/**
 * The address of a page. With several servers it names the current one, unless params names another.
 * @param {string} path
 * @param {Params} [params]
 */
export function href(path, params = {}) {
  const server = session.servers.length > 1 ? (params.server ?? currentServer()) : undefined;
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries({ ...params, server })) {
    if (value) search.set(key, String(value));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}

/** @param {string} address */
export function navigate(address) {
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  navigations.publish();
}

/**
 * Records a page's own state, such as a filter, in the address without drawing the page again.
 * @param {Params} params
 */
export function remember(params) {
  history.replaceState(null, "", href(location.pathname, params));
}

addEventListener("popstate", () => navigations.publish());

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const elsewhere = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (!link || link.origin !== location.origin || elsewhere || event.defaultPrevented) return;
  event.preventDefault();
  navigate(link.pathname + link.search);
});
