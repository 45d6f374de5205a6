/** @import { Output } from "#router" */
import { notice, output } from "../../components/text.js";
import { h } from "../../core/dom.js";

/** @typedef {{ ok: boolean, summary: string, element: HTMLElement }} Outcome */

/**
 * What came of an install, a removal or an undo.
 * @param {{ ok: boolean } & Partial<Output<"packages.install">>} change
 * @param {string} success
 * @param {string} failure
 * @returns {Outcome}
 */
export function outcomeOf(change, success, failure) {
  const { ok, error, rollback, note, restartNeeded, missing = [], plugins = [], stopped = [], files = [], errors = [] } = change;
  const summary = ok ? success : `${failure}: ${error}`;
  const running = plugins.filter(({ status }) => status === "running").map(({ file }) => file);
  const kept = files.filter(({ fate }) => fate === "kept").map(({ path }) => path);
  const element = h(
    "div",
    { class: "stack outcome", role: "status" },
    notice(ok ? "good" : "bad", summary, ok && running.length > 0 && ` Running: ${running.join(", ")}.`),
    missing.length > 0 && notice("warn", `The server lacks: ${missing.map(({ name }) => name).join(", ")}`),
    rollback && notice(change.rolledBack ? "plain" : "warn", rollback),
    (note || restartNeeded) && notice(restartNeeded ? "warn" : "plain", note ?? "The game must restart for this to take effect."),
    stopped.map(({ file, status, reason }) => notice("warn", `This stopped ${file}: ${reason ?? status}`)),
    errors.map(({ message }) => notice("warn", `Logged at the start: ${message}`)),
    ok && kept.length > 0 && h("p", { class: "hint" }, `The server keeps its own ${kept.join(", ")}.`),
    output(change.output),
  );
  return { ok, summary, element };
}
