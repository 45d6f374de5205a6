/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
import { button } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { field, input, valueOf } from "../../components/form.js";
import { icon } from "../../components/icon.js";
import { picker } from "../../components/picker.js";
import { resource } from "../../components/resource.js";
import { mutate, query, succeeded } from "../../core/api.js";
import { h, patch } from "../../core/dom.js";
import { baseName, bytes } from "../../core/format.js";
import { onWrite } from "../../core/live.js";
import { href, navigate } from "../../core/navigation.js";
import { unsavedPaths } from "./buffers.js";

/** @typedef {Output<"list_dir">} Listing */
/** @typedef {Output<"files.roots">["roots"][number]} Root */

/**
 * @param {View} view
 * @param {string | undefined} folder the scripting folder by default
 * @param {string | null} openPath
 */
export function browser(view, folder, openPath) {
  const { server } = view;
  const heading = h("header", {});
  const files = picker("Filter files");
  const { element, refresh } = resource(view, {
    async load() {
      const { roots } = await query("files.roots", { server });
      const present = roots.filter(({ exists }) => exists);
      // The other roots stay within reach when this folder cannot be listed.
      if (heading.childElementCount === 0 && present.length > 0) patch(heading, rootSwitch(present));
      return { roots: present, listing: await query("list_dir", { server, path: folder ?? firstFolder(present), limit: 5000 }) };
    },
    render({ roots, listing }) {
      const root = roots.find(({ name }) => name === listing.root);
      const create = !root?.readOnly && button("New…", () => newFile(server, listing.path), { class: "small" });
      patch(heading, rootSwitch(roots, root), create);
      files.offer([...(listing.path === root?.path ? [] : [parentOf(listing)]), ...itemsOf(server, listing, openPath)]);
      const gaps = [...(listing.more ? ["all but the first 5,000"] : []), ...(listing.skipped ?? [])];
      return [files.element, gaps.length > 0 && h("footer", { class: "hint" }, `Not listed: ${gaps.join("; ")}`)];
    },
  });
  onWrite(view, ({ changes }) => changes.length > 0 && refresh());
  return h("nav", { class: "card chooser", "aria-label": "Files" }, heading, element);
}

/**
 * A server that is reached by RCON alone has no scripting folder, and a workspace is then the place to work.
 * @param {Root[]} roots
 */
function firstFolder(roots) {
  return (roots.find(({ name, workspace }) => name === "scripting" || workspace) ?? roots[0])?.path;
}

/**
 * @param {Root[]} roots
 * @param {Root} [current]
 */
function rootSwitch(roots, current) {
  /**
   * @param {string} label
   * @param {Root[]} members
   */
  const group = (label, members) =>
    members.length > 0 &&
    h(
      "optgroup",
      { label },
      members.map(({ path, name }) => h("option", { value: path, selected: path === current?.path }, name)),
    );
  return h(
    "select",
    { "aria-label": "Folder", class: "small", onchange: (event) => navigate(href("/files", { dir: valueOf(event) })) },
    group(
      "Workspaces",
      roots.filter(({ workspace }) => workspace),
    ),
    group(
      "Game server",
      roots.filter(({ workspace }) => !workspace),
    ),
  );
}

/** @param {Listing} listing */
function parentOf({ path }) {
  const dir = path.slice(0, -baseName(path).length - 1);
  return { label: "..", symbol: icon("folder"), note: `up from ${baseName(path)}`, address: href("/files", { dir }) };
}

/**
 * @param {string} server
 * @param {Listing} listing
 * @param {string | null} openPath
 */
function itemsOf(server, listing, openPath) {
  const separator = listing.path.startsWith("/") ? "/" : "\\";
  const unsaved = unsavedPaths(server);
  const foldersFirst = listing.entries.toSorted((a, b) => a.type.localeCompare(b.type));
  return foldersFirst.map(({ name, type, size }) => {
    const path = listing.path + separator + name;
    if (type === "dir") return { label: name, symbol: icon("folder"), address: href("/files", { dir: path }) };
    const note = path !== openPath && unsaved.includes(path) ? "unsaved" : bytes(size);
    return { label: name, symbol: icon("file"), note, address: href("/files", { path }), current: path === openPath };
  });
}

/**
 * @param {string} server
 * @param {string} folder
 */
async function newFile(server, folder) {
  const name = input({ required: true, class: "mono", placeholder: "welcome.sp" });
  const created = await ask({
    title: "New file",
    body: field("Name", name, `In ${folder}`),
    submit: "Create",
    async action() {
      const saved = await mutate("files.save", { server, path: `${folder}/${name.value.trim()}`, content: "" });
      if (saved.conflict) throw new Error("A file of that name exists already.");
      return succeeded(saved);
    },
  });
  if (created) navigate(href("/files", { path: created.path }));
}
