/** @import { Output } from "#router" */
import { button } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { diff } from "../../components/diff.js";
import { editor } from "../../components/editor.js";
import { languageOf } from "../../components/highlight.js";
import { badge, notice } from "../../components/text.js";
import { abandoned, hasCode, messageOf, mutate, query, succeeded } from "../../core/api.js";
import { h, patch, show } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { paced, queue } from "../../core/pace.js";
import { encodingNotice } from "./encoding.js";

const syncMilliseconds = 500;

/**
 * An open file: its editor, the version that the edits are based on, and what to do when the disk has a newer one.
 * @param {string} server
 * @param {Output<"files.open">} file
 */
export function buffer(server, file) {
  const { path, readOnly } = file;
  const name = baseName(path);
  const state = h("span", { role: "status" });
  const warning = h("div", { class: "warning", role: "status" });
  const encodingBar = h("div", { class: "warning", role: "status" });
  const caveat = h("div", { class: "warning", role: "status" });
  const pane = editor({ label: `Text of ${name}`, text: file.content, language: languageOf(path), readOnly, onEdit: track });
  // Each read and save must start from the version that the one before it left.
  const inTurn = queue();
  let base = file;
  let holds = 0;

  const isEdited = () => pane.text() !== base.content;

  function track() {
    patch(state, isEdited() && badge("warn", "unsaved"));
  }

  /** @param {typeof base} newer */
  function rebase(newer) {
    const changed = newer.encoding !== base.encoding || newer.unreadLine !== base.unreadLine;
    base = newer;
    patch(warning);
    if (changed) drawEncoding();
    track();
  }

  function drawEncoding() {
    show(encodingBar, encodingNotice(base.encoding, base.unreadLine && `Line ${base.unreadLine}`, reopen, readOnly));
  }

  /** @param {typeof base} theirs */
  function adopt(theirs) {
    if (theirs.content !== pane.text()) pane.setText(theirs.content);
    rebase(theirs);
  }

  /** @param {typeof base} onDisk */
  function reconcile(onDisk) {
    if (onDisk.version === base.version) patch(warning);
    else if (!isEdited() || onDisk.content === pane.text()) adopt(onDisk);
    else {
      const discard = () => askToDiscard(name, "The editor then shows the file as it now is.", "Discard", reread);
      const discarder = button("Discard my edits", discard, { class: "small" });
      patch(warning, notice("warn", h("span", {}, "Someone else has changed this file since you began."), discarder));
    }
  }

  /**
   * Replaces the text with the disk's, unless more is typed while that is read.
   * @param {string} [encoding]
   */
  function reread(encoding = base.encoding) {
    const given = pane.text();
    return inTurn(async () => {
      const onDisk = await query("files.open", { server, path, encoding });
      if (pane.text() !== given) throw new Error("The text changed while the file was read, so it is left as it is.");
      adopt(onDisk);
    });
  }

  /** @param {string} encoding */
  function reopen(encoding) {
    const outcome = "The file is read again in the encoding that you chose.";
    return isEdited() ? askToDiscard(name, outcome, "Discard and reopen", () => reread(encoding)) : reread(encoding);
  }

  async function sync() {
    try {
      reconcile(await query("files.open", { server, path, encoding: base.encoding }));
    } catch (error) {
      if (!hasCode(error, abandoned)) patch(warning, notice("warn", messageOf(error)));
    }
  }

  /** @returns {Promise<boolean>} whether the text is now on disk */
  async function save() {
    const content = pane.text();
    /** @param {string} version */
    const write = (version) => mutate("files.save", { server, path, content, version, encoding: base.encoding });
    const first = await write(base.version);
    // Over another page, a question would seem to be about what is shown there.
    const asks = first.conflict && pane.element.isConnected;
    const saved = asks ? await askToOverwrite(first, write) : succeeded(first);
    patch(caveat, saved?.warning && notice("warn", saved.warning));
    if (saved) rebase({ ...base, content, version: saved.version });
    else await sync();
    return saved !== undefined;
  }

  /** Keeps the buffer open, even if its page is left, until the function that it returns is called. */
  function hold() {
    holds++;
    return () => void holds--;
  }

  drawEncoding();
  return {
    server,
    path,
    pane,
    state,
    notices: [encodingBar, warning, caveat],
    /** What came of the last apply. */
    results: h("div", { class: "results", role: "status" }),
    hold,
    isEdited,
    isWanted: () => holds > 0 || isEdited() || base.encoding !== "utf-8",
    base: () => base,
    save: () => inTurn(save).finally(hold()),
    sync: paced(() => inTurn(sync), syncMilliseconds),
  };
}

/**
 * Asks again if they have changed the file again, since the answer was for the diff that was shown.
 * @param {Output<"files.save">} refusal
 * @param {(version: string) => Promise<Output<"files.save">>} write
 * @returns {Promise<Output<"files.save"> | undefined>}
 */
async function askToOverwrite(refusal, write) {
  const answer = await ask({
    title: `Not saved: ${refusal.error}`,
    body: [h("p", {}, "Saving anyway would make these changes."), diff(refusal.diff ?? "", refusal.diffTruncated)],
    submit: "Overwrite theirs",
    danger: true,
    action: async () => ({ saved: await write(refusal.version) }),
  });
  return answer?.saved.conflict ? askToOverwrite(answer.saved, write) : answer?.saved;
}

/**
 * @param {string} name
 * @param {string} outcome
 * @param {string} submit
 * @param {() => Promise<void>} action
 */
function askToDiscard(name, outcome, submit, action) {
  return ask({ title: `Discard your edits to ${name}?`, body: h("p", {}, outcome), submit, danger: true, action });
}
