/** @import { Output } from "#router" */
import { table } from "../../components/table.js";
import { notice, time } from "../../components/text.js";
import { h } from "../../core/dom.js";
import { baseName, counted } from "../../core/format.js";
import { href } from "../../core/navigation.js";
import { withCode } from "../overview/health.js";
import { milliseconds } from "./format.js";

/** @typedef {Output<"profile">} Profile */
/** @typedef {Profile["plugins"][number]} Plugin */

const shownAtFirst = 5;

/**
 * @param {Profile} profile
 * @param {Date} began
 */
export function profileReport({ ok, error, cause, summary, frames, note, plugins }, began) {
  const most = plugins[0]?.ms ?? 0;
  const rows = plugins.map((plugin, index) => cost(plugin, most, index === 0 && cause !== "none" && cause !== "engine"));
  const rest = rows.slice(shownAtFirst);
  const verdict = ok ? withoutFolders(summary ?? "", plugins) : `The plugins could not be timed: ${error}`;
  return [
    h("div", { role: "status" }, notice(!ok ? "bad" : cause === "none" ? "good" : "warn", h("span", {}, withCode(verdict)))),
    h(
      "p",
      { class: "hint" },
      ["Taken at ", time(began.toISOString()), ". "],
      frames?.count
        ? `Of ${counted(frames.count, "frame")}, the usual took ${milliseconds(frames.p50Ms)} and the longest ${milliseconds(frames.maxMs)}. `
        : "",
      note && withCode(note),
    ),
    rows.length > 0 &&
      h(
        "div",
        { class: "costs" },
        rows.slice(0, shownAtFirst),
        rest.length > 0 && h("details", {}, h("summary", { class: "muted" }, `${counted(rest.length, "cheaper plugin")}`), rest),
      ),
  ];
}

/**
 * The rows below link to each file, so its folder would only lengthen the sentence.
 * @param {string} summary
 * @param {Plugin[]} plugins
 */
function withoutFolders(summary, plugins) {
  const files = plugins.flatMap(({ callbacks }) => callbacks.flatMap(({ file }) => file ?? []));
  return files.reduce((text, file) => text.replaceAll(file, () => baseName(file)), summary);
}

/**
 * @param {Plugin} plugin
 * @param {number} most the costliest plugin's time
 * @param {boolean} open
 */
function cost({ plugin, ms, msPerFrame, callbacks }, most, open) {
  return h(
    "details",
    { class: "cost", open, "data-key": plugin },
    h(
      "summary",
      {},
      h("span", { class: "mono" }, plugin),
      h("progress", { max: most || 1, value: ms, "aria-hidden": "true", class: "wide-only" }),
      h("span", { class: "muted" }, `${milliseconds(msPerFrame)} a frame`),
    ),
    table(callbacks, ({ name, line }) => `${name}:${line}`, [
      { title: "Callback", className: "grow", cell: callback },
      { title: "Calls", className: "number wide-only", cell: ({ calls }) => calls.toLocaleString() },
      { title: "In all", className: "number", cell: (row) => milliseconds(row.ms) },
      { title: "Worst frame", className: "number", cell: ({ peakMs }) => milliseconds(peakMs) },
    ]),
  );
}

/** @param {Plugin["callbacks"][number]} row */
function callback({ name, file, line }) {
  return [
    h("span", { class: "mono" }, name),
    " ",
    file ? h("a", { href: href("/files", { path: file, line }) }, `${baseName(file)}:${line}`) : undefined,
  ];
}
