/** @import { View } from "../core/navigation.js" */
import { tellFromAfar } from "../components/away.js";
import { runReport } from "../components/build.js";
import { button } from "../components/button.js";
import { editor } from "../components/editor.js";
import { field, input, select } from "../components/form.js";
import { pageHeader } from "../components/layout.js";
import { shortcut } from "../components/text.js";
import { mutate } from "../core/api.js";
import { h, show } from "../core/dom.js";
import { href, navigate } from "../core/navigation.js";
import { onShortcut } from "../core/shortcut.js";
import { forgetCopy, startScript } from "./scratch/copy.js";
import { scripts } from "./scratch/scripts.js";

/** What was typed for each way of running code, kept while the user visits other pages. */
const drafts = {
  snippet: {
    detail: "",
    code: 'char map[PLATFORM_MAX_PATH];\nGetCurrentMap(map, sizeof map);\nPrintToServer("%s has %d players", map, GetClientCount());\n',
  },
  script: {
    detail: "",
    code: `#include <sourcemod>
#include <mcp_bridge>

public void OnPluginStart()
{
\tCreateTimer(5.0, Report, _, TIMER_REPEAT);
}

Action Report(Handle timer)
{
\tMCP_Print("%d players", GetClientCount());
\treturn Plugin_Continue;
}
`,
  },
};

/** @type {[string, string][]} */
const modes = [
  ["snippet", "Snippet: runs once"],
  ["script", "Script: stays loaded"],
];

/** @param {View} view */
export function scratchPage(view) {
  const { server, params, signal } = view;
  const isScript = params.get("mode") === "script";
  const draft = isScript ? drafts.script : drafts.snippet;
  const mode = select(modes, isScript ? "script" : "snippet", { "aria-label": "Mode" });
  const detail = input({ value: draft.detail, placeholder: isScript ? "What it is for" : "sdktools tf2_stocks" });
  const pane = editor({ label: "Code", text: draft.code, language: "sourcepawn", onEdit: () => (draft.code = pane.text()) });
  const results = h("div", { class: "results", role: "status" });
  const loaded = scripts(view);

  async function run() {
    show(results); // the last report must not pass for this one's
    const outcome = isScript
      ? await startScript(server, draft.detail.trim() || "From the panel", draft.code)
      : await mutate("eval", { server, code: draft.code, includes: draft.detail.match(/[^\s,]+/g) ?? [] });
    if (signal.aborted && !outcome.ok) {
      const cause = outcome.compile.errors[0]?.message ?? outcome.error;
      tellFromAfar(server, { ok: false, summary: `Your ${isScript ? "script" : "snippet"} did not run: ${cause}` });
    }
    pane.mark(
      [...outcome.compile.errors, ...outcome.compile.warnings].filter(({ file }) => isOurs(file)).map(({ line }) => line),
    );
    /** @type {import("../components/build.js").Jump} */
    const jump = (path, line) => (isOurs(path) ? pane.goTo(line) : navigate(href("/files", { path, line })));
    show(
      results,
      runReport(outcome, isScript ? "The script is running." : "It ran to its end.", jump),
      "replaced" in outcome && outcome.replaced === true && h("p", { class: "hint" }, "Its earlier copy was stopped first."),
      isScript && outcome.ok && h("p", { class: "hint" }, "The next run takes its place. ", keeper()),
    );
    if (isScript) await loaded.reload();
  }

  function keeper() {
    const keep = () => {
      forgetCopy(server);
      show(results, h("p", { class: "hint" }, "It stays loaded. The next run starts another script."));
    };
    return button("Keep it beside the next", keep, { class: "link" });
  }

  const runner = button(["Run", shortcut("↵")], run, { class: "primary" });
  onShortcut("enter", () => runner.click(), signal);
  mode.addEventListener("change", () => navigate(href("/scratch", { mode: mode.value })));
  detail.addEventListener("input", () => (draft.detail = detail.value));

  return [
    pageHeader("Scratch", "Run SourcePawn in the live game. Nothing is kept unless you promote it."),
    h(
      "div",
      { class: "split fill" },
      h(
        "section",
        { class: "card bench", "aria-label": "Editor" },
        h("header", {}, mode, field(isScript ? "Description" : "Includes", detail), runner),
        pane.element,
        results,
      ),
      loaded.element,
    ),
  ];
}

/**
 * Whether a diagnostic is about the code on this page, and not about an include.
 * @param {string} file
 */
function isOurs(file) {
  return !/\.inc$/i.test(file);
}
