/** @import { Output } from "#router" */
import { ask, tell } from "../../components/dialog.js";
import { toast } from "../../components/toast.js";
import { mutate } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { baseName, counted } from "../../core/format.js";
import { outcomeOf } from "../packages/outcome.js";

/** @typedef {Output<"history.list">["entries"][number]} Entry */

/** @param {Entry} entry */
export function isOneFile(entry) {
  return !entry.others && !entry.package;
}

/** @param {Entry} entry */
function filesOf(entry) {
  return [entry, ...(entry.others ?? [])];
}

/** @param {Entry} entry */
export function subjectOf(entry) {
  if (isOneFile(entry)) return baseName(entry.path);
  const files = counted(filesOf(entry).length, "file");
  return entry.package ? `${files} of the package ${entry.package}` : files;
}

/** @param {Entry} entry */
export function verbOf({ undoes }) {
  return undoes ? "Redo" : "Undo";
}

/** @type {Record<string, string>} */
const reversals = { created: "will be deleted", updated: "will be put back as it was", deleted: "will be brought back" };

/**
 * @param {Entry} entry
 * @param {(action: string) => string | undefined} [fate]
 */
export function fileList(entry, fate = (action) => `was ${action}`) {
  return h(
    "ul",
    { class: "entries", tabindex: 0 },
    filesOf(entry).map(({ path, action }) =>
      h("li", {}, h("span", { class: "mono", title: path }, baseName(path)), " ", fate(action)),
    ),
  );
}

/**
 * Takes a change back. It asks first, unless that touches just one file.
 * @param {string | undefined} server
 * @param {Entry} entry
 * @returns {Promise<boolean>} false if the user declined
 */
export async function undo(server, entry) {
  const [id, subject, verb] = [entry.id, subjectOf(entry), verbOf(entry)];
  if (isOneFile(entry)) {
    const { deleted } = await mutate("history.undo", { server, id });
    toast(deleted ? `Removed ${subject}` : `Restored ${subject}`);
    return true;
  }
  const done = `${entry.undoes ? "Redid" : "Undid"} the change to ${subject}`;
  const effect = entry.package
    ? "The package's plugins are loaded or unloaded to match."
    : "Only the files change. A plugin that is running goes on as it is until it is reloaded.";
  const answer = await ask({
    title: `${verb} the change to ${subject}?`,
    body: [fileList(entry, (action) => reversals[action]), h("p", {}, effect)],
    server,
    submit: verb,
    danger: true,
    action: async () => ({ undone: await mutate(entry.package ? "packages.undo" : "history.undo", { server, id }) }),
  });
  if (!answer) return false;
  if (!entry.package) toast(done);
  else
    tell(`The package ${entry.package}`, outcomeOf(answer.undone, `${done}.`, "The files are back, but a plugin is not").element);
  return true;
}
