/** @import { Jump } from "../../components/build.js" */
/** @import { View } from "../../core/navigation.js" */
import { runReport } from "../../components/build.js";
import { gated } from "../../components/dialog.js";
import { notice, output } from "../../components/text.js";
import { mutate } from "../../core/api.js";

/**
 * Compiles a plugin and runs the new build.
 * @param {View} view
 * @param {string} path
 * @param {Jump} jump
 */
export async function applyPlugin({ server }, path, jump) {
  const applied = await mutate("apply_plugin", { server, source: path });
  const exceptions = applied.exceptions?.length ? applied.exceptions : applied.errors;
  return {
    lines: [...applied.compile.errors, ...applied.compile.warnings].filter(({ file }) => file === path).map(({ line }) => line),
    report: [
      runReport({ ...applied, exceptions }, `${applied.plugin} is running the new build.`, jump),
      applied.rollback && notice("warn", applied.rollback),
      applied.stopped?.map(({ file, status, reason }) => notice("warn", `This stopped ${file}: ${reason ?? status}`)),
    ],
  };
}

/**
 * @param {View} view
 * @param {string} path
 */
export async function applyConfig(view, path) {
  const run = await gated(view, (confirmation) => mutate("cfg.exec", { server: view.server, name: path, ...confirmation }));
  if (!run) return { lines: [], report: notice("plain", "Saved, but not run.") };
  return {
    lines: [],
    report: [
      run.ok ? notice("good", "The game has run this file.") : notice("bad", run.error),
      run.warning && notice("warn", run.warning),
      run.missing?.length ? notice("warn", `It execs files that are missing: ${run.missing.join(", ")}`) : undefined,
      output(run.output),
    ],
  };
}
