/** @import { Route, Section } from "../routes.js" */
import { h } from "../core/dom.js";
import { href } from "../core/navigation.js";
import { can } from "../core/session.js";
import { sections } from "../routes.js";
import { icon } from "./icon.js";

/** The sections in which this role may see a page. */
export function menu() {
  return h("nav", { "aria-label": "Pages" }, sections.map(entry));
}

/** The pages of the open section, where this role may see more than one. */
export function tabs() {
  const section = sections.find(({ pages }) => pages.some(isOpen));
  const pages = section?.pages.filter(isAllowed) ?? [];
  return pages.length > 1 && h("nav", { class: "tabs", "aria-label": `Pages of ${section?.title}` }, pages.map(tab));
}

/** @param {Section} section */
function entry({ title, symbol, pages, startsGroup }) {
  const first = pages.find(isAllowed);
  const current = pages.some(isOpen) && "page";
  return (
    first &&
    h("a", { href: href(first.path), "aria-current": current, class: startsGroup && "starts-group" }, icon(symbol), title)
  );
}

/** @param {Route} page */
function tab(page) {
  return h("a", { href: href(page.path), "aria-current": isOpen(page) && "page" }, page.title);
}

/** @param {Route} page */
export function isAllowed(page) {
  return can(page.needs);
}

/** @param {Route} page */
function isOpen(page) {
  return page.path === location.pathname;
}
