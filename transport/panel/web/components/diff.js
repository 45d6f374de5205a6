import { h } from "../core/dom.js";

/**
 * Draws a unified diff.
 * @param {string} unified
 * @param {boolean} [truncated]
 * @param {boolean} [named] puts each file's name above its part
 */
export function diff(unified, truncated, named) {
  const lines = unified.replace(/\r?\n$/, "").split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  return h(
    "div",
    { class: "diff" },
    named ? withNames(lines) : lines.slice(Math.max(firstHunk, 0)).map(diffLine),
    truncated && h("div", { class: "hunk" }, "The rest of this diff was cut."),
  );
}

/**
 * Draws the two lines of each file's header as its name.
 * @param {string[]} lines
 */
function withNames(lines) {
  /** @param {number} at */
  const headerAt = (at) => lines[at]?.startsWith("--- a/") && lines[at + 1] === lines[at].replace("--- a/", "+++ b/");
  return lines.map((line, at) =>
    headerAt(at) ? h("strong", {}, line.replace("--- a/", "")) : !headerAt(at - 1) && diffLine(line),
  );
}

/** @param {string} line */
function diffLine(line) {
  if (line.startsWith("+")) return h("ins", {}, line);
  if (line.startsWith("-")) return h("del", {}, line);
  return h("div", { class: line.startsWith("@@") ? "hunk" : undefined }, line);
}
