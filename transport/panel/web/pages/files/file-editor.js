/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
import { button } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { resource } from "../../components/resource.js";
import { shortcut } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { mutate, query } from "../../core/api.js";
import { h, show } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { onWrite, refreshes } from "../../core/live.js";
import { href, navigate } from "../../core/navigation.js";
import { onShortcut } from "../../core/shortcut.js";
import { applyConfig, applyPlugin } from "./apply.js";
import { buffer } from "./buffer.js";
import { draftOf } from "./drafts.js";

/**
 * @param {View} view
 * @param {string} path
 */
export function fileEditor(view, path) {
  // Once it is open, the buffer follows the disk itself, and no failed reload may take the editor away.
  const opened = new AbortController();
  const { element } = resource(
    { signal: AbortSignal.any([view.signal, opened.signal]) },
    {
      load: () => openFile(view.server, path),
      render(file) {
        opened.abort();
        return workspace(view, file);
      },
    },
  );
  return h("section", { class: "card bench", "aria-label": "Editor" }, element);
}

/**
 * Unsaved edits open even if their file no longer does, as when someone has deleted it.
 * @param {string} server
 * @param {string} path
 */
function openFile(server, path) {
  const base = draftOf(server, path).get()?.base;
  return query("files.open", { server, path, encoding: base?.encoding }).catch((error) => base ?? Promise.reject(error));
}

/**
 * @param {View} view
 * @param {Output<"files.open">} file
 */
function workspace(view, file) {
  const { server, params, signal } = view;
  const { path, readOnly } = file;
  const { pane, state, notices, save, sync } = buffer(server, file);
  const results = h("div", { class: "results", role: "status" });
  const apply = applierOf(file);

  /** @type {import("../../components/build.js").Jump} */
  const jump = (to, line) => (to === path ? pane.goTo(line) : navigate(href("/files", { path: to, line })));

  async function saveAndApply() {
    show(results); // the last report must not pass for this one's
    if (!apply || !(await save())) return;
    const { lines, report } = await apply(view, path, jump);
    pane.mark(lines);
    show(results, report);
  }

  const saver = button(["Save", shortcut("S")], async () => (await save()) && toast(`Saved ${baseName(path)}`));
  const applier = button(["Save and apply", shortcut("↵")], saveAndApply, { class: "primary" });
  const deleter = button("Delete…", () => remove(server, path), { class: "quiet" });
  if (!readOnly) {
    onShortcut("s", () => saver.click(), signal);
    onShortcut("enter", () => (apply ? applier : saver).click(), signal);
  }
  refreshes.listen(sync, signal);
  onWrite(view, ({ changes }) => changes.some((change) => change.path === path) && sync());

  const line = Number(params.get("line"));
  if (line > 0) pane.mark([line]);
  requestAnimationFrame(() => (line > 0 ? pane.goTo(line) : matchMedia("(pointer: coarse)").matches || pane.focus()));

  return [
    h(
      "header",
      {},
      h("h2", { class: "mono", title: path }, baseName(path), state),
      h("div", { class: "actions" }, !readOnly && [deleter, saver, apply && applier]),
    ),
    notices,
    pane.element,
    results,
  ];
}

/** @param {Output<"files.open">} file */
function applierOf({ path, root }) {
  if (/\.sp$/i.test(path)) return applyPlugin;
  // SourceMod's own configs also end in .cfg, but the console cannot run them.
  return root === "cfg" && /\.cfg$/i.test(path) ? applyConfig : undefined;
}

/**
 * @param {string} server
 * @param {string} path
 */
async function remove(server, path) {
  const deleted = await ask({
    title: `Delete ${baseName(path)}?`,
    body: h("p", {}, "You can undo this in Activity."),
    submit: "Delete",
    danger: true,
    action: () => mutate("delete_file", { server, path }),
  });
  if (!deleted) return;
  draftOf(server, path).discard();
  navigate(href("/files", { dir: path.slice(0, -baseName(path).length - 1) }));
}
