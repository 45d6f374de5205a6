/** @import { Output } from "#router" */
/** @import { Activity } from "../../core/live.js" */
import { button } from "../../components/button.js";
import { diff } from "../../components/diff.js";
import { badge, notice } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { messageOf, mutate, query } from "../../core/api.js";
import { h, patch, show } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { activity } from "../../core/live.js";
import { href } from "../../core/navigation.js";
import { paced } from "../../core/pace.js";

const pauseMilliseconds = 500;
const longestPauseMilliseconds = 8000;

/**
 * One file that a call changed. While it is open it shows its diff, and whether it can still be undone.
 * @param {{ server: string | undefined, signal: AbortSignal }} where
 * @param {Activity["changes"][number]} changed
 * @param {boolean} open
 */
export function change({ server, signal }, { historyId: id, path }, open) {
  const name = baseName(path);
  const summary = h("summary", { class: "mono", title: path }, name);
  const body = h("div", {}, h("p", { class: "loading" }, "Loading…"));
  let undoable = true;

  async function load() {
    const [entry] = (await query("history.list", { server, id })).entries;
    if (!entry) throw new Error("This version is no longer kept.");
    undoable = entry.canUndo;
    patch(
      body,
      entry.binary || !entry.diff
        ? h("p", { class: "hint" }, `The file was ${entry.action}.`)
        : diff(entry.diff, entry.diffTruncated),
      h(
        "div",
        { class: "actions" },
        reversal(entry),
        entry.action !== "deleted" && !entry.binary && h("a", { href: href("/files", { server, path }) }, "Open the file"),
      ),
    );
  }

  /** @param {Output<"history.list">["entries"][number]} entry */
  function reversal({ canUndo, undoes, undoneBy }) {
    if (undoneBy) return badge("plain", undoes ? "Redone" : "Undone");
    if (!canUndo) return h("span", { class: "hint" }, "The file has changed since.");
    const verb = undoes ? "Redo" : "Undo";
    return button(verb, undo, { class: "small", "aria-label": `${verb} the change to ${name}` });
  }

  const reload = () => load().catch((error) => show(body, notice("plain", messageOf(error))));

  async function undo() {
    const { deleted } = await mutate("history.undo", { server, id }).finally(reload);
    summary.focus();
    toast(deleted ? `Removed ${name}` : `Restored ${name}`);
  }

  const details = h("details", { class: "change", open }, summary, body);
  details.addEventListener("toggle", () => details.open && reload());
  // A later change to the file takes the Undo away, and undoing that one brings it back.
  const refresh = paced(() => details.isConnected && details.open && reload(), pauseMilliseconds, longestPauseMilliseconds);
  activity.listen(({ procedure, changes }) => {
    const undid = procedure === "history.undo";
    if (changes.length > 0 && (undid || (undoable && changes.some((later) => later.path === path)))) refresh();
  }, signal);
  return details;
}
