/** @import { Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
/** @import { Resource } from "../../components/resource.js" */
/** @import { View } from "../../core/navigation.js" */
import { describeEvent } from "../../components/event.js";
import { resource } from "../../components/resource.js";
import { output, theirs, time } from "../../components/text.js";
import { query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { href } from "../../core/navigation.js";
import { can } from "../../core/session.js";
import { withCode } from "../overview/health.js";
import { whenOn } from "../plugins/status.js";
import { turnOffButton, undoButton } from "./remedies.js";

/** @typedef {NonNullable<Output<"get_incidents">["evidence"]>} Evidence */

/**
 * What came shortly before one incident, with what can be done about it.
 * @param {View} view
 * @param {number} id
 */
export function evidence(view, id) {
  const { server } = view;
  /** @type {Resource} */
  const shown = resource(view, {
    async load() {
      const answer = await query("get_incidents", { server, id });
      return { ...answer, files: answer.evidence?.newPlugins ? await pluginFiles(server) : [] };
    },
    render({ incidents: [incident], evidence: found, note, files }) {
      const { changes = [], newPlugins = [], errors = [], hitches = [], events = [], logs = [], dumps = [] } = found ?? {};
      /** @param {string} file */
      const turnOff = (file) =>
        !files.includes(file) && files.some((each) => whenOn(each) === file)
          ? h("span", { class: "hint" }, "Turned off")
          : turnOffButton(server, file, shown.reload);
      return h(
        "div",
        { class: "evidence" },
        h("p", {}, incident?.summary),
        part(
          "Changed shortly before",
          changes.map((change) => entry(change.at, describeChange(change), undoButton(server, change, shown.reload))),
        ),
        part(
          "Plugins that were new",
          newPlugins.map(({ file, modifiedAt }) =>
            entry(modifiedAt, h("span", { class: "mono" }, file), can("unload_plugin") && turnOff(file)),
          ),
        ),
        part(
          "The last errors",
          errors.map(({ lastAt, message, plugin }) =>
            entry(lastAt, [theirs(message), " ", plugin && h("a", { href: href("/errors", { plugin }) }, plugin)]),
          ),
        ),
        part(
          "The last events",
          [...hitches, ...events].toSorted((a, b) => a.id - b.id).map((event) => entry(event.at, describeEvent(event))),
        ),
        part(
          "Crash dumps",
          dumps.map(({ file, modifiedAt }) => entry(modifiedAt, h("span", { class: "mono" }, file))),
        ),
        logs.map(logEnd),
        h("p", { class: "hint" }, "This shows what came first, which need not be the cause. ", note && withCode(note)),
      );
    },
  });
  return shown;
}

/**
 * The plugins folder as it is now. The evidence is worth showing without it.
 * @param {string} server
 * @returns {Promise<string[]>}
 */
async function pluginFiles(server) {
  if (!can("plugins.files")) return [];
  return query("plugins.files", { server }).then(
    ({ files }) => files,
    () => [],
  );
}

/**
 * @param {string} title
 * @param {HTMLElement[]} entries
 */
function part(title, entries) {
  return entries.length > 0 && h("section", { "data-key": title }, h("h3", {}, title), h("ul", {}, entries));
}

/**
 * @param {string} at
 * @param {Child} what
 * @param {Child} [action]
 */
function entry(at, what, action) {
  return h("li", {}, time(at), h("span", {}, what), action);
}

/** @param {NonNullable<Evidence["changes"]>[number]} change */
function describeChange({ paths, who }) {
  return [h("span", { class: "mono", title: paths.join("\n") }, paths.map(baseName).join(", ")), " by ", theirs(who)];
}

/** @param {NonNullable<Evidence["logs"]>[number]} log */
function logEnd({ file, lines, note, modifiedAt }) {
  return h(
    "details",
    { "data-key": file },
    h("summary", { title: file }, `The end of ${baseName(file)}`),
    h("p", { class: "hint" }, note, modifiedAt && ["Last written at ", time(modifiedAt), "."]),
    output(lines?.join("\n")),
  );
}
