/** @import { Output } from "#router" */
/** @import { Tone } from "../../components/text.js" */
import { tell } from "../../components/dialog.js";
import { badge, empty } from "../../components/text.js";
import { query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { inPersonsWords } from "../../core/wording.js";
import { dueTime } from "./times.js";

/** @typedef {Output<"schedule.runs">["runs"][number]} Run */

/** @type {Record<Run["outcome"], [Tone, string]>} */
const looks = {
  ok: ["good", "Done"],
  running: ["plain", "Running"],
  skipped: ["plain", "Skipped"],
  missed: ["warn", "Missed"],
  unknown: ["warn", "Outcome unknown"],
  refused: ["bad", "Refused"],
  failed: ["bad", "Failed"],
};

/** @param {Run} run */
export function runSummary({ at, outcome, reason }) {
  return [
    h("p", {}, badge(...looks[outcome]), " ", dueTime(at)),
    reason && h("p", { class: "hint" }, inPersonsWords(reason, "schedule.runs")),
  ];
}

/** @param {string} name */
export async function showRuns(name) {
  const { runs } = await query("schedule.runs", { name });
  const items = runs.map((run) => h("li", {}, runSummary(run)));
  tell(`The latest runs of ${name}`, items.length > 0 ? h("ul", { class: "runs" }, items) : empty("It has not been due yet"));
}
