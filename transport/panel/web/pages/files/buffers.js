/** @import { Output } from "#router" */
import { buffer } from "./buffer.js";

/**
 * The files that stay open while the user visits others: those with unsaved edits, a call on its way or a report
 * not yet seen. They stay in memory, since a config can hold passwords.
 * @type {Set<ReturnType<typeof buffer>>}
 */
const buffers = new Set();

/**
 * @param {string} server
 * @param {string} path
 */
export function keptBuffer(server, path) {
  return [...buffers].find((each) => each.server === server && each.path === path && each.isWanted());
}

/**
 * @param {string} server
 * @param {Output<"files.open">} file
 */
export function bufferOf(server, file) {
  for (const each of buffers) if (!each.isWanted()) buffers.delete(each);
  const opened = keptBuffer(server, file.path) ?? buffer(server, file);
  buffers.add(opened);
  return opened;
}

/**
 * The paths that have unsaved edits.
 * @param {string} server
 */
export function unsavedPaths(server) {
  return [...buffers].filter((each) => each.server === server && each.isEdited()).map(({ path }) => path);
}

/** @param {ReturnType<typeof buffer>} closed */
export function forget(closed) {
  buffers.delete(closed);
}

addEventListener("beforeunload", (event) => [...buffers].some((each) => each.isEdited()) && event.preventDefault());
