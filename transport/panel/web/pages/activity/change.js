/** @import { Activity } from "../../core/live.js" */
/** @import { Entry } from "./undo.js" */
import { button } from "../../components/button.js";
import { diff } from "../../components/diff.js";
import { badge, notice } from "../../components/text.js";
import { messageOf, query } from "../../core/api.js";
import { h, patch, show } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { activity, refreshes } from "../../core/live.js";
import { href } from "../../core/navigation.js";
import { paced } from "../../core/pace.js";
import { fileList, isOneFile, subjectOf, undo, verbOf } from "./undo.js";

const pauseMilliseconds = 500;
const longestPauseMilliseconds = 8000;

/** @param {string} procedure */
const changesPackage = (procedure) => /^packages\.|_package$/.test(procedure);

/**
 * One change that a call made, to one file or to several. While it is open it shows its diff, and whether it can still be undone.
 * @param {{ server: string | undefined, procedure: string, signal: AbortSignal }} call
 * @param {Activity["changes"][number]} changed names only its first file
 * @param {boolean} open
 */
export function change({ server, procedure, signal }, { historyId: id, path }, open) {
  const summary = h("summary", { class: "mono", title: path }, changesPackage(procedure) ? "a package" : baseName(path));
  const body = h("div", {}, h("p", { class: "loading" }, "Loading…"));
  /** @type {Entry | undefined} */
  let shown;

  async function load() {
    const [entry] = (await query("history.list", { server, id })).entries;
    if (!entry) throw new Error("This version is no longer kept.");
    shown = entry;
    const single = isOneFile(entry);
    patch(summary, subjectOf(entry));
    if (!single) summary.removeAttribute("title");
    patch(
      body,
      !single && fileList(entry),
      entry.diff
        ? diff(entry.diff, entry.diffTruncated, !single)
        : single && h("p", { class: "hint" }, `The file was ${entry.action}.`),
      h(
        "div",
        { class: "actions" },
        reversal(entry),
        single &&
          entry.action !== "deleted" &&
          !entry.binary &&
          h("a", { href: href("/files", { server, path }) }, "Open the file"),
      ),
    );
  }

  /** @param {Entry} entry */
  function reversal(entry) {
    if (entry.undoneBy) return badge("plain", entry.undoes ? "Redone" : "Undone");
    if (!entry.canUndo) return h("span", { class: "hint" }, `${isOneFile(entry) ? "The" : "A"} file has changed since.`);
    async function reverse() {
      if (await undo(server, entry).finally(reload)) summary.focus();
    }
    return button(verbOf(entry), reverse, { class: "small", "aria-label": `${verbOf(entry)} the change to ${subjectOf(entry)}` });
  }

  /**
   * A later change to a file takes the Undo away, and undoing that one brings it back.
   * @param {Activity} later
   */
  function mayBearOnIt({ procedure: called, changes }) {
    if (changes.length === 0) return false;
    if (called === "history.undo" || changesPackage(called)) return true;
    return shown?.canUndo !== false && (Boolean(shown?.others) || changes.some((each) => each.path === path));
  }

  const reload = () => load().catch((error) => show(body, notice("plain", messageOf(error))));
  const details = h("details", { class: "change", open }, summary, body);
  details.addEventListener("toggle", () => details.open && reload());
  const refresh = paced(() => details.isConnected && details.open && reload(), pauseMilliseconds, longestPauseMilliseconds);
  activity.listen((later) => mayBearOnIt(later) && refresh(), signal);
  refreshes.listen(refresh, signal);
  return details;
}
