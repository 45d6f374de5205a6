import { hasCode, mutate, succeeded } from "../../core/api.js";

/** @type {Map<string, string>} the id of the copy of the page's script that each server runs */
const copies = new Map();

/**
 * Runs the page's script in the place of its earlier copy. That one stops first,
 * or its clean-up would undo the new one's start, and their natives would clash.
 * @param {string} server
 * @param {string} description
 * @param {string} source
 */
export async function startScript(server, description, source) {
  const earlier = copies.get(server);
  const replaced = earlier !== undefined && (await stopScript(server, earlier));
  copies.delete(server);
  const started = await mutate("run_scratch", { server, description, source });
  if (started.id) copies.set(server, started.id);
  return { ...started, replaced };
}

/**
 * Leaves the running copy alone from now on.
 * @param {string} server
 */
export function forgetCopy(server) {
  copies.delete(server);
}

/**
 * @param {string} server
 * @param {string} id
 * @returns {Promise<boolean>} false if it had ended already
 */
export async function stopScript(server, id) {
  try {
    succeeded(await mutate("kill_scratch", { server, id }));
    return true;
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return false;
    throw error;
  }
}
