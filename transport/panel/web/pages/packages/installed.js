/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
/** @import { installer } from "./installer.js" */
import { rowButton } from "../../components/button.js";
import { ask, tell } from "../../components/dialog.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { badge, empty, time } from "../../components/text.js";
import { mutate, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { statusBadge } from "../plugins/status.js";
import { outcomeOf } from "./outcome.js";

/** @typedef {Output<"list_packages">["packages"][number]} Package */

/** SourceMod itself has two dozen plugins, and only those that do not run are worth a line each. */
const mostPluginsNamed = 5;

/**
 * @param {View} view
 * @param {ReturnType<typeof installer>} desk
 */
export function installedPackages(view, desk) {
  const { server } = view;
  const list = resource(view, {
    load: () => query("list_packages", { server }),
    render: ({ packages, note }) => [
      packages.length === 0
        ? empty("No packages are installed", "Plugins that were copied in by hand are on the Plugins tab.")
        : h("ul", { class: "rows" }, packages.map(row)),
      note && h("footer", { class: "hint" }, note),
    ],
  });

  /** @param {Package} installed */
  function row({ name, version, fileCount, installedAt, source, plugins = [] }) {
    const named = plugins.length > mostPluginsNamed ? plugins.filter(({ reason }) => reason) : plugins;
    return h(
      "li",
      { "data-key": name },
      h(
        "div",
        {},
        h("strong", {}, name),
        version && [" ", badge("plain", version)],
        h("p", { class: "hint" }, `${counted(fileCount, "file")} · `, time(installedAt), ` · ${source}`),
        named.map((plugin) => h("p", {}, h("span", { class: "mono" }, plugin.file), " ", statusBadge(plugin))),
        named.length < plugins.length &&
          h("p", {}, `${plugins.filter(({ status }) => status === "running").length} of ${plugins.length} plugins are running`),
      ),
      h(
        "div",
        { class: "actions" },
        rowButton("Files", `of ${name}`, async () => tell(`Files of ${name}`, fileList((await read(name))?.files ?? []))),
        rowButton("Upgrade", name, () => desk.upgrade(name)),
        rowButton("Remove", name, () => remove(name)),
      ),
    );
  }

  /** @param {string} name */
  async function read(name) {
    return (await query("list_packages", { server, name })).packages[0];
  }

  /**
   * Asks again if the package is upgraded while the question is open.
   * @param {string} name
   */
  async function remove(name) {
    const shown = await read(name);
    if (!shown) return;
    const edited = shown.files?.filter(({ state }) => state === "changed") ?? [];
    const answer = await ask({
      title: `Remove ${name} ${shown.version ?? ""}`.trim() + "?",
      body: [
        h("p", {}, `Its plugins are unloaded, and its files are deleted. You can undo this under Recent changes.`),
        edited.length > 0 && [h("p", {}, "These were edited, and stay unless they are plugins:"), fileList(edited)],
      ],
      submit: "Remove",
      danger: true,
      async action() {
        const now = await read(name);
        const same = now?.installedAt === shown.installedAt && now.sha256 === shown.sha256;
        return { removal: same ? await mutate("remove_package", { server, name }) : undefined };
      },
    });
    if (answer?.removal) await desk.report(outcomeOf(answer.removal, `${name} is removed.`, `${name} is not removed`));
    else if (answer) await remove(name);
  }

  return { ...list, element: card({ title: "Installed" }, list.element) };
}

/** @param {NonNullable<Package["files"]>} files */
function fileList(files) {
  return h(
    "ul",
    { class: "entries", tabindex: 0 },
    files.map(({ path, state }) =>
      h(
        "li",
        {},
        h("span", { class: "mono" }, path),
        state !== "intact" && [" ", badge(state === "missing" ? "bad" : "warn", state)],
      ),
    ),
  );
}
