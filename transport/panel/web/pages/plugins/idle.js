/** @import { Plugin } from "../plugins.js" */
import { query } from "../../core/api.js";

export const notLoaded = "not loaded";
export const turnedOff = "turned off";

/**
 * The plugin files that SourceMod does not list: unloaded ones, and those in plugins/disabled.
 * @param {string} server
 * @param {Plugin[]} loaded
 * @returns {Promise<Plugin[]>}
 */
export async function idlePlugins(server, loaded) {
  const { roots } = await query("files.roots", { server });
  const root = roots.find(({ name, exists }) => name === "plugins" && exists);
  if (!root) return [];
  /** @param {string} folder */
  const list = async (folder) => (await query("list_dir", { server, path: `${root.path}/${folder}`, limit: 5000 })).entries;

  const top = await list("");
  const disabled = top.some(({ name, type }) => name === "disabled" && type === "dir") ? await list("disabled") : [];
  return [
    ...top.map(({ name }) => ({ file: name, status: notLoaded })),
    ...disabled.map(({ name }) => ({ file: `disabled/${name}`, status: turnedOff })),
  ].filter(({ file }) => file.endsWith(".smx") && !loaded.some((plugin) => plugin.file === file));
}
