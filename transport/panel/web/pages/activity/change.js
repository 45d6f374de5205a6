/** @import { Activity } from "../../core/live.js" */
import { button } from "../../components/button.js";
import { diff } from "../../components/diff.js";
import { notice } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { messageOf, mutate, query } from "../../core/api.js";
import { h, show } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { href } from "../../core/navigation.js";

/**
 * One file that a call changed. Each opening reads its diff, and whether it can still be undone.
 * @param {string | undefined} server
 * @param {Activity["changes"][number]} changed
 * @param {boolean} open
 */
export function change(server, { historyId: id, path }, open) {
  const name = baseName(path);
  const summary = h("summary", { class: "mono", title: path }, name);
  const body = h("div", {}, h("p", { class: "loading" }, "Loading…"));

  async function load() {
    const [entry] = (await query("history.list", { server, id })).entries;
    if (!entry) throw new Error("This version is no longer kept.");
    show(
      body,
      entry.binary || !entry.diff
        ? h("p", { class: "hint" }, `The file was ${entry.action}.`)
        : diff(entry.diff, entry.diffTruncated),
      h(
        "div",
        { class: "actions" },
        entry.canUndo
          ? button("Undo", undo, { class: "small", "aria-label": `Undo the change to ${name}` })
          : h("span", { class: "hint" }, "The file has changed since."),
        entry.action !== "deleted" && !entry.binary && h("a", { href: href("/files", { server, path }) }, "Open the file"),
      ),
    );
  }

  const reload = () => load().catch((error) => show(body, notice("plain", messageOf(error))));

  async function undo() {
    const { deleted } = await mutate("history.undo", { server, id }).finally(reload);
    summary.focus();
    toast(deleted ? `Removed ${name}` : `Restored ${name}`);
  }

  const details = h("details", { class: "change", open }, summary, body);
  details.addEventListener("toggle", () => details.open && reload());
  return details;
}
