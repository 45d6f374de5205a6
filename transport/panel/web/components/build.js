/** @import { Output } from "#router" */
import { h } from "../core/dom.js";
import { baseName } from "../core/format.js";
import { badge, notice, output } from "./text.js";

/** @typedef {Output<"compile">["errors"][number]} Diagnostic */
/** @typedef {Pick<Output<"eval">, "ok" | "compile" | "output" | "exceptions" | "truncated" | "error">} Run */
/** @typedef {NonNullable<Run["exceptions"]>[number]} Exception */
/** @typedef {(file: string, line: number) => void} Jump */

/**
 * What came of compiling code and running it.
 * @param {Run} run
 * @param {string} success
 * @param {Jump} jump
 */
export function runReport(run, success, jump) {
  const diagnostics = [...run.compile.errors, ...run.compile.warnings];
  const failure = run.compile.ok ? (run.error ?? "It did not run.") : "It does not compile, so nothing was run.";
  return [
    run.ok ? notice("good", success) : notice("bad", failure),
    diagnostics.length > 0 &&
      h(
        "ul",
        { class: "diagnostics", "aria-label": "Diagnostics" },
        diagnostics.map((each) => diagnostic(each, jump)),
      ),
    run.exceptions?.length ? run.exceptions.map((each) => exception(each, jump)) : undefined,
    output(run.output),
    run.truncated && h("p", { class: "hint" }, "The output was cut."),
  ];
}

/**
 * @param {Diagnostic} found
 * @param {Jump} jump
 */
function diagnostic({ severity, code, message, file, line, suggestions }, jump) {
  return h(
    "li",
    {},
    badge(severity === "warning" ? "warn" : "bad", `${severity} ${code}`),
    place(file, line, jump),
    h("span", {}, message, suggestions?.length ? h("span", { class: "muted" }, ` Did you mean ${suggestions.join(", ")}?`) : ""),
  );
}

/**
 * @param {Exception} thrown
 * @param {Jump} jump
 */
function exception({ message, file, line }, jump) {
  return h("p", { class: "exception" }, badge("bad", "exception"), place(file, line, jump), h("span", {}, message));
}

/**
 * @param {string | undefined} file
 * @param {number | undefined} line
 * @param {Jump} jump
 */
function place(file, line, jump) {
  if (!file || !line) return undefined;
  return h("button", { type: "button", class: "link mono", onclick: () => jump(file, line) }, `${baseName(file)}:${line}`);
}
