/** @import { Child } from "../core/dom.js" */
import { h } from "../core/dom.js";

/**
 * @param {string} title
 * @param {Child} summary
 * @param {Child[]} actions
 */
export function pageHeader(title, summary, ...actions) {
  return h(
    "header",
    { class: "page-header" },
    h("div", {}, h("h1", {}, title), h("p", { class: "muted" }, summary)),
    h("div", { class: "actions" }, actions),
  );
}

/**
 * @param {{ title: string, actions?: Child, className?: string }} heading
 * @param {Child[]} content
 */
export function card({ title, actions, className = "" }, ...content) {
  return h(
    "section",
    { class: `card ${className}`, "aria-label": title },
    h("header", {}, h("h2", {}, title), h("div", { class: "actions" }, actions)),
    content,
  );
}
