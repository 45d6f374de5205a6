/** @import { Output } from "#router" */
/** @import { View } from "../core/navigation.js" */
import { button } from "../components/button.js";
import { input } from "../components/form.js";
import { card, pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { actionsColumn, table } from "../components/table.js";
import { empty, notice } from "../components/text.js";
import { hasCode, query } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { onWrite } from "../core/live.js";
import { href } from "../core/navigation.js";
import { trouble } from "../core/pulse.js";
import { can, hasFiles } from "../core/session.js";
import { loadByName, pluginButtons } from "./plugins/actions.js";
import { handleGrowth } from "./plugins/handles.js";
import { statusBadge, tones, turnedOn, whenOn } from "./plugins/status.js";

/** @typedef {Output<"list_plugins">["plugins"][number]} Plugin */

/** @param {View} view */
export function pluginsPage(view) {
  const { server } = view;
  const filter = input({ type: "search", "aria-label": "Filter", placeholder: "Filter", class: "small", oninput: () => draw() });
  const rows = h("div", {});
  const extensions = h("div", {});
  /** @type {Plugin[]} */
  let plugins = [];

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const shown = plugins.filter(({ file, name = "" }) => `${file} ${name}`.toLowerCase().includes(wanted));
    const buttons = can("load_plugin") && ((/** @type {Plugin} */ plugin) => pluginButtons(server, plugin, list.reload));
    patch(rows, shown.length > 0 ? listing("Plugin", shown, buttons) : empty(wanted ? "No plugin matches" : "No plugins"));
  }

  const list = resource(view, {
    pollSeconds: 15,
    load: () => listPlugins(server),
    render(found) {
      // Faults come first. The rest go by name, so that a row stays put when it is loaded or unloaded.
      plugins = found.plugins.toSorted(
        (a, b) => Number(!a.reason) - Number(!b.reason) || whenOn(a.file).localeCompare(whenOn(b.file)),
      );
      draw();
      patch(
        extensions,
        found.extensions.length > 0 && card({ title: "Extensions" }, listing("Extension", found.extensions, false)),
      );
      return [h("div", { "data-key": "note" }, found.note && notice("warn", found.note)), rows];
    },
  });
  onWrite(view, list.refresh);

  const load = can("load_plugin") && button("Load by name…", () => loadByName(server).then(list.reload));
  return [
    pageHeader("Plugins", "What SourceMod has loaded, and why anything failed.", load),
    h(
      "div",
      { class: "split" },
      card({ title: "Plugins", actions: filter }, list.element),
      h("div", { class: "stack" }, can("get_handles") && hasFiles(server) && handleGrowth(view), extensions),
    ),
  ];
}

/**
 * While the game does not answer an admin gets the plugins' files, since one of them may be the cause.
 * @param {string} server
 * @returns {Promise<Pick<Output<"list_plugins">, "plugins" | "extensions" | "note">>}
 */
async function listPlugins(server) {
  const hasFallback = can("plugins.files") && hasFiles(server);
  try {
    if (!hasFallback || !trouble(server)) return await query("list_plugins", { server, limit: 1000 });
  } catch (error) {
    if (!hasFallback || !(hasCode(error, "SERVICE_UNAVAILABLE") || hasCode(error, "TIMEOUT"))) throw error;
  }
  const { files } = await query("plugins.files", { server });
  return {
    plugins: files.map((file) => ({ file, status: file.startsWith("disabled/") ? "disabled" : turnedOn })),
    extensions: [],
    note: "The game does not answer, so these are the files in its plugins folder. A change holds from its next start or map.",
  };
}

/**
 * @param {string} title
 * @param {Plugin[]} plugins
 * @param {false | ((plugin: Plugin) => import("../core/dom.js").Child)} buttons
 */
function listing(title, plugins, buttons) {
  return table(plugins, ({ file }) => file, [
    { title, className: "grow", cell: identity },
    { title: "Status", cell: statusBadge },
    buttons && actionsColumn(buttons),
  ]);
}

/** @param {Plugin} plugin */
function identity({ file, name, version, reason, status }) {
  // SourceMod's reason is often just "see error logs".
  const logged = file.endsWith(".smx") && [" ", h("a", { href: href("/errors", { plugin: file }) }, "Its errors")];
  return [
    h("div", { class: "mono strong" }, file),
    (name || version) && h("div", { class: "hint" }, [name, version].filter(Boolean).join(" · ")),
    reason && status !== "optional" && h("div", { class: `hint ${tones[status] ?? ""}` }, reason, logged),
  ];
}
