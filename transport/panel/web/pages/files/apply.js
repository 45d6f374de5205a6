/** @import { Output } from "#router" */
/** @import { Jump } from "../../components/build.js" */
/** @import { Child } from "../../core/dom.js" */
/** @import { View } from "../../core/navigation.js" */
import { runReport } from "../../components/build.js";
import { ask, gated } from "../../components/dialog.js";
import { checkbox } from "../../components/form.js";
import { notice, output } from "../../components/text.js";
import { lasting, messageOf, mutate, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { unsavedPaths } from "./buffers.js";

/**
 * @typedef {object} Applied
 * @property {boolean} ok
 * @property {string} summary for someone who has left the page
 * @property {Child} report
 * @property {number[]} [lines] of the open file, to be marked
 */

/** @param {string} path */
export const isSource = (path) => /\.(sp|inc|p|pawn|h|inl)$/i.test(path);

/** @param {string} path */
export const isTest = (path) => path.endsWith("_test.sp");

/**
 * What "Save and apply" does with a file, if anything.
 * @param {Output<"files.open">} file
 */
export function applierOf({ path, root, inWorkspace }) {
  if (isSource(path)) return isTest(path) ? undefined : applyPlugins;
  if (inWorkspace) return /[\\/](translations|gamedata|configs|cfg)[\\/]/.test(path) ? applyPlugins : undefined;
  // SourceMod's own configs also end in .cfg, but the console cannot run them.
  const runnable = root === "cfg" || (root === "custom" && /[\\/]cfg[\\/]/.test(path));
  return runnable && /\.cfg$/i.test(path) ? applyConfig : undefined;
}

/**
 * @param {string} summary
 * @param {"plain" | "bad"} [tone]
 * @returns {Applied}
 */
export function notApplied(summary, tone = "plain") {
  return { ok: false, summary, report: notice(tone, summary) };
}

/**
 * Applies the plugin that a file is a part of, or those that the user chooses.
 * @param {View} view
 * @param {string} path
 * @param {Jump} jump
 * @returns {Promise<Applied>}
 */
async function applyPlugins({ server, signal }, path, jump) {
  const { sources } = await query("plugins.of_file", { server, path }, lasting);
  if (sources.length === 0) return notApplied("Saved, but not applied: this file is a part of no plugin.");
  const chosen = sources.length === 1 ? sources : !signal.aborted && (await choose(path, sources));
  if (!chosen) return notApplied("Saved, but not applied: several plugins use this file, and none was chosen.");

  /** @type {Applied[]} */
  const outcomes = [];
  for (const source of chosen) {
    const applied = await applyPlugin(server, source, path, jump).catch((error) => notApplied(messageOf(error), "bad"));
    const heading = source !== path && h("p", { class: "hint" }, `${baseName(source)} uses this file.`);
    outcomes.push({ ...applied, report: [heading, applied.report] });
  }
  return {
    ok: outcomes.every(({ ok }) => ok),
    summary: outcomes.map(({ summary }) => summary).join(" "),
    report: [outcomes.map(({ report }) => report), unsavedNotice(server, path)],
    lines: outcomes.flatMap(({ lines = [] }) => lines),
  };
}

/**
 * Warns that a build was made without edits that are still only in this tab.
 * @param {string} server
 * @param {string} [except]
 */
export function unsavedNotice(server, except) {
  const names = unsavedPaths(server).filter((path) => path !== except && isSource(path));
  return names.length > 0 && notice("warn", `Your unsaved edits to ${names.map(baseName).join(", ")} were not compiled.`);
}

/**
 * @param {string} path
 * @param {string[]} sources
 */
function choose(path, sources) {
  // Each is named from the folder that they share, which tells namesakes apart.
  const [first = ""] = sources;
  const folders = [...first.matchAll(/[\\/]/g)].map(({ index }) => first.slice(0, index + 1));
  const shared = folders.findLast((folder) => sources.every((source) => source.startsWith(folder))) ?? "";
  const boxes = sources.map((source) => ({ source, ...checkbox(source.slice(shared.length)) }));
  return ask({
    title: "Apply which plugins?",
    body: [
      h("p", {}, `${baseName(path)} is saved. Each of these uses it.`),
      h(
        "div",
        { class: "options" },
        boxes.map(({ element }) => element),
      ),
    ],
    submit: "Apply",
    action() {
      const chosen = boxes.filter(({ checked }) => checked()).map(({ source }) => source);
      if (chosen.length === 0) throw new Error("Choose at least one.");
      return chosen;
    },
  });
}

/**
 * Compiles a plugin and runs the new build.
 * @param {string} server
 * @param {string} source
 * @param {string} openPath
 * @param {Jump} jump
 * @returns {Promise<Applied>}
 */
async function applyPlugin(server, source, openPath, jump) {
  const applied = await mutate("apply_plugin", { server, source });
  const { ok, compile, missing = [], files = [], kept = [] } = applied;
  const exceptions = applied.exceptions?.length ? applied.exceptions : applied.errors;
  const success = `${applied.plugin} is running the new build.`;
  const installed = files.map(({ path }) => baseName(path)).filter((name) => !name.endsWith(".smx"));
  return {
    ok,
    summary: ok ? success : compile.ok ? `The new build does not run: ${applied.error}` : "It does not compile.",
    lines: [...compile.errors, ...compile.warnings].filter(({ file }) => file === openPath).map(({ line }) => line),
    report: [
      runReport({ ...applied, exceptions }, success, jump),
      missing.length > 0 && notice("warn", `The server lacks: ${missing.map(({ name }) => name).join(", ")}`),
      applied.rollback && notice("warn", applied.rollback),
      applied.stopped?.map(({ file, status, reason }) => notice("warn", `This stopped ${file}: ${reason ?? status}`)),
      ok && installed.length > 0 && h("p", { class: "hint" }, `Also installed: ${installed.join(", ")}`),
      kept.length > 0 && notice("warn", `The server keeps its own, different ${kept.map(baseName).join(", ")}.`),
    ],
  };
}

/**
 * @param {View} view
 * @param {string} path
 * @returns {Promise<Applied>}
 */
async function applyConfig(view, path) {
  const run = await gated(view, (confirmation) => mutate("cfg.exec", { server: view.server, name: path, ...confirmation }));
  if (!run) return notApplied("Saved, but not run.");
  const summary = run.ok ? "The game has run this file." : (run.error ?? "The game has not run this file.");
  return {
    ok: run.ok,
    summary,
    report: [
      notice(run.ok ? "good" : "bad", summary),
      run.warning && notice("warn", run.warning),
      run.missing?.length ? notice("warn", `It execs files that are missing: ${run.missing.join(", ")}`) : undefined,
      output(run.output),
    ],
  };
}
