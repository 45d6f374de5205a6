import { h } from "../core/dom.js";

/**
 * Draws a unified diff.
 * @param {string} unified
 * @param {boolean} [truncated]
 */
export function diff(unified, truncated) {
  const lines = unified.replace(/\r?\n$/, "").split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  return h(
    "div",
    { class: "diff" },
    lines.slice(Math.max(firstHunk, 0)).map(diffLine),
    truncated && h("div", { class: "hunk" }, "The rest of this diff was cut."),
  );
}

/** @param {string} line */
function diffLine(line) {
  if (line.startsWith("+")) return h("ins", {}, line);
  if (line.startsWith("-")) return h("del", {}, line);
  return h("div", { class: line.startsWith("@@") ? "hunk" : undefined }, line);
}
