/** @import { Plugin } from "../plugins.js" */

export const notLoaded = "not loaded";
export const turnedOff = "turned off";

/**
 * Words the state of a plugin that SourceMod has not loaded.
 * @param {Plugin} plugin
 * @returns {Plugin}
 */
export function inPlainWords(plugin) {
  if (plugin.status === "unloaded") return { ...plugin, status: notLoaded };
  if (plugin.status === "disabled" && plugin.file.startsWith("disabled/")) return { ...plugin, status: turnedOff };
  return plugin;
}
