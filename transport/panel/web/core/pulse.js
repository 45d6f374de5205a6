/** Whether each game answers. The chosen one is asked often enough to show a freeze within ten seconds. */

/** @import { Output } from "#router" */
/** @import { Topic } from "./topic.js" */
import { query } from "./api.js";
import { every, paced } from "./pace.js";
import { session } from "./session.js";
import { topic } from "./topic.js";

/** @typedef {Output<"pulse">} Pulse */

const chosenSeconds = 2;
const othersSeconds = 15;

/** Published when the chosen game stops answering, or answers again. */
export const pulseChanges = /** @type {Topic<void>} */ (topic());

/** Published when the other games have been asked. */
export const fleetChanges = /** @type {Topic<void>} */ (topic());

/** @type {Pulse | undefined} of the chosen server */
let latest;
let chosen = "";
let watching = new AbortController();

/**
 * The pulse of a server that does not answer. It is empty for one whose pulse has not been taken.
 * @param {string} server
 * @returns {Partial<Pulse> | undefined}
 */
export function trouble(server) {
  if (server === chosen && latest) return latest.state === "up" ? undefined : latest;
  return session.servers.some(({ name, connected }) => name === server && !connected) ? {} : undefined;
}

/** How many times less often than usual the chosen game should be polled. */
export function slowdown() {
  return latest?.slowdown ?? 1;
}

/** @param {string} server "" for none */
export function watchPulse(server) {
  if (server === chosen) return;
  watching.abort();
  const { signal } = (watching = new AbortController());
  [chosen, latest] = [server, undefined];
  if (!server) return;

  // When a call fails it is sourcemod-mcp that is in doubt, and the session says so.
  const askChosen = paced(async () => {
    const pulse = await query("pulse", { server }, signal).catch(() => undefined);
    if (!pulse || signal.aborted) return;
    const changed = pulse.state !== (trouble(server) ? latest?.state : "up");
    latest = pulse;
    for (const each of session.servers) if (each.name === server) each.connected = pulse.state === "up";
    if (changed) pulseChanges.publish();
  }, 0);
  const askOthers = paced(async () => {
    const { servers } = await query("servers_list", {}, signal).catch(() => session);
    for (const each of session.servers) each.connected = servers.some(({ name, connected }) => name === each.name && connected);
    fleetChanges.publish();
  }, 0);

  askChosen();
  every(chosenSeconds, askChosen, signal);
  document.addEventListener("visibilitychange", () => document.hidden || askChosen(), { signal });
  if (session.servers.length > 1) every(othersSeconds, askOthers, signal);
}
