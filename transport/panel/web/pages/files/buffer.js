/** @import { Output } from "#router" */
import { button } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { diff } from "../../components/diff.js";
import { editor } from "../../components/editor.js";
import { languageOf } from "../../components/highlight.js";
import { badge, notice } from "../../components/text.js";
import { messageOf, mutate, query, succeeded } from "../../core/api.js";
import { h, patch, show } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { paced, queue } from "../../core/pace.js";
import { draftOf } from "./drafts.js";
import { encodingNotice } from "./encoding.js";

const syncMilliseconds = 500;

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
  const encodingBar = h("div", { class: "warning", role: "status" });
  const caveat = h("div", { class: "warning", role: "status" });
  let base = draft.get()?.base ?? file;
  const text = draft.get()?.text ?? file.content;
  const pane = editor({ label: `Text of ${baseName(path)}`, text, language: languageOf(path), readOnly, onEdit: track });

  function track() {
    draft.set({ text: pane.text(), base });
    patch(state, draft.get() && badge("warn", "unsaved"));
  }

  /** @param {typeof base} newer */
  function rebase(newer) {
    const changed = newer.encoding !== base.encoding || newer.unreadLine !== base.unreadLine;
    base = newer;
    patch(warning);
    if (changed) show(encodingBar, encodingNotice(base, reopen));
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

  /** @param {string} encoding */
  async function reopen(encoding) {
    const open = () => inTurn(async () => adopt(await query("files.open", { server, path, encoding }))).then(() => true);
    await (draft.get() ? askToDiscard(open) : open());
  }

  async function sync() {
    try {
      reconcile(await query("files.open", { server, path, encoding: base.encoding }));
    } catch (error) {
      patch(warning, notice("warn", messageOf(error)));
    }
  }

  /** @returns {Promise<boolean>} whether the text is now on disk */
  async function save() {
    const content = pane.text();
    /** @param {string} version */
    const write = (version) => mutate("files.save", { server, path, content, version, encoding: base.encoding });
    const first = await write(base.version);
    const saved = first.conflict ? await askToOverwrite(first, () => write(first.version).then(succeeded)) : succeeded(first);
    patch(caveat, saved?.warning && notice("warn", saved.warning));
    if (saved) rebase({ ...base, content, version: saved.version });
    else await sync();
    return saved !== undefined;
  }

  track();
  show(encodingBar, encodingNotice(base, reopen));
  reconcile(file);
  // Each read and save must start from the version that the one before it left.
  const inTurn = queue();
  return {
    pane,
    state,
    notices: [encodingBar, warning, caveat],
    save: () => inTurn(save),
    sync: paced(() => inTurn(sync), syncMilliseconds),
  };
}

/**
 * @param {Output<"files.save">} refusal
 * @param {() => Promise<Output<"files.save">>} overwrite
 */
function askToOverwrite(refusal, overwrite) {
  return ask({
    title: `Not saved: ${refusal.error}`,
    body: [h("p", {}, "Saving anyway would make these changes."), diff(refusal.diff ?? "", refusal.diffTruncated)],
    submit: "Overwrite theirs",
    danger: true,
    action: overwrite,
  });
}

/** @param {() => Promise<boolean>} reopen */
function askToDiscard(reopen) {
  return ask({
    title: "Discard your edits?",
    body: h("p", {}, "The file is read again in the encoding that you chose."),
    submit: "Discard and reopen",
    danger: true,
    action: reopen,
  });
}
