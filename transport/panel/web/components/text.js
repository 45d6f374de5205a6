/** @import { Child } from "../core/dom.js" */
import { h } from "../core/dom.js";
import { modifier, moment } from "../core/format.js";

/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/**
 * @param {Tone} tone
 * @param {Child} label
 */
export function badge(tone, label) {
  return h("span", { class: `badge ${tone}` }, label);
}

/**
 * @param {Tone} tone
 * @param {Child[]} content
 */
export function notice(tone, ...content) {
  return h("div", { class: `notice ${tone}` }, content);
}

/**
 * Says that a list has no rows. On a page that hears the game, that proves nothing while the game
 * does not answer, so the styles then show the doubt in its place.
 * @param {string} title
 * @param {Child} [advice]
 */
export function empty(title, advice) {
  const doubt = h("strong", { class: "doubt" }, "Nothing to show while the game does not answer");
  return h("div", { class: "empty" }, h("strong", {}, title), advice && h("p", {}, advice), doubt);
}

/** @param {string | undefined} text */
export function output(text) {
  return text?.trim() ? h("pre", { class: "output" }, text.trimEnd()) : undefined;
}

/** @param {string} at */
export function time(at) {
  return h("time", { datetime: at, title: new Date(at).toLocaleString() }, moment(at));
}

/**
 * A player's own words, isolated so that right-to-left marks in them cannot reorder ours.
 * @param {unknown} text
 * @param {string} [className]
 */
export function theirs(text, className) {
  return h("bdi", { class: className }, String(text ?? ""));
}

/** @param {string} key */
export function shortcut(key) {
  return h("kbd", { "aria-hidden": "true" }, `${modifier} ${key}`);
}

/**
 * The fields of a JSON object, on one line.
 * @param {Record<string, unknown>} object
 */
export function pairs(object) {
  return h(
    "span",
    { class: "pairs" },
    Object.entries(object).map(([key, value]) => [
      h("span", {}, h("span", { class: "muted" }, `${key}=`), theirs(typeof value === "string" ? value : JSON.stringify(value))),
      " ",
    ]),
  );
}
