/** @import { Tone } from "../../components/text.js" */
/** @import { Plugin } from "../plugins.js" */
import { badge } from "../../components/text.js";

export const notLoaded = "not loaded";
export const turnedOff = "turned off";

/** All that is known of a plugin outside the disabled folder while the game does not answer. */
export const turnedOn = "turned on";

/** @type {Record<string, Tone>} */
export const tones = { running: "good", failed: "bad", error: "bad", missing: "bad", paused: "warn" };

/**
 * Words the state of a plugin that SourceMod has not loaded.
 * @param {Plugin} plugin
 */
export function statusOf({ file, status }) {
  if (status === "unloaded") return notLoaded;
  return status === "disabled" && file.startsWith("disabled/") ? turnedOff : status;
}

/** @param {Plugin} plugin */
export function statusBadge(plugin) {
  return badge(tones[plugin.status] ?? "plain", statusOf(plugin));
}

/**
 * The name that a plugin's file has when it is turned on.
 * @param {string} file
 */
export function whenOn(file) {
  return file.replace(/^disabled\//, "");
}
