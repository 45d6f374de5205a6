/** @import { Output } from "#router" */
import { button } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { diff } from "../../components/diff.js";
import { editor } from "../../components/editor.js";
import { languageOf } from "../../components/highlight.js";
import { badge, notice } from "../../components/text.js";
import { messageOf, mutate, query, succeeded } from "../../core/api.js";
import { h, patch } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { draftOf } from "./drafts.js";

/**
 * An open file: its editor, the version that the edits are based on, and what to do when the disk has a newer one.
 * @param {string} server
 * @param {Output<"files.open">} file
 */
export function buffer(server, file) {
  const { path, readOnly } = file;
  const draft = draftOf(server, path);
  const state = h("span", { role: "status" });
  const warning = h("div", { class: "warning", role: "status" });
  let base = draft.get()?.base ?? { content: file.content, version: file.version };
  const text = draft.get()?.text ?? file.content;
  const pane = editor({ label: `Text of ${baseName(path)}`, text, language: languageOf(path), readOnly, onEdit: track });

  function track() {
    draft.set({ text: pane.text(), base });
    patch(state, draft.get() && badge("warn", "unsaved"));
  }

  /** @param {typeof base} newer */
  function rebase({ content, version }) {
    base = { content, version };
    patch(warning);
    track();
  }

  /** @param {typeof base} theirs */
  function adopt(theirs) {
    if (theirs.content !== pane.text()) pane.setText(theirs.content);
    rebase(theirs);
  }

  /** @param {typeof base} onDisk */
  function reconcile(onDisk) {
    if (onDisk.version === base.version) patch(warning);
    else if (!draft.get() || onDisk.content === pane.text()) adopt(onDisk);
    else {
      const discard = button("Discard my edits", () => adopt(onDisk), { class: "small" });
      patch(warning, notice("warn", h("span", {}, "Someone else has changed this file since you began."), discard));
    }
  }

  async function sync() {
    const before = base;
    try {
      const onDisk = await query("files.open", { server, path });
      if (base === before) reconcile(onDisk);
    } catch (error) {
      patch(warning, notice("warn", messageOf(error)));
    }
  }

  /** @returns {Promise<boolean>} whether the text is now on disk */
  async function save() {
    const content = pane.text();
    /** @param {string} version */
    const write = (version) => mutate("files.save", { server, path, content, version });
    const first = await write(base.version);
    const saved = first.conflict ? await askToOverwrite(first, () => write(first.version).then(succeeded)) : succeeded(first);
    if (saved) rebase({ content, version: saved.version });
    else await sync();
    return saved !== undefined;
  }

  track();
  reconcile(file);
  return { pane, state, warning, save, sync };
}

/**
 * @param {Output<"files.save">} refusal
 * @param {() => Promise<Output<"files.save">>} overwrite
 */
function askToOverwrite(refusal, overwrite) {
  return ask({
    title: "Not saved: the file has a newer edit",
    body: [h("p", {}, "Saving would make these changes to their version."), diff(refusal.diff ?? "", refusal.diffTruncated)],
    submit: "Overwrite theirs",
    danger: true,
    action: overwrite,
  });
}
