/** @import { Output, Path } from "#router" */
/** @import { Topic } from "./topic.js" */
import { doubts, query } from "./api.js";
import { sleep } from "./pace.js";
import { topic } from "./topic.js";

const retryMilliseconds = 1000;

/** Who is signed in, and what they can reach. */
export const session = {
  /** @type {Output<"auth.status">} */
  status: { device: "", setupNeeded: false },
  /** @type {Output<"procedures.list">["procedures"]} */
  procedures: [],
  /** @type {Output<"servers_list">["servers"]} */
  servers: [],
};

/** Published at the start, and when the account, its role or the set of servers changes. */
export const sessionChanges = /** @type {Topic<void>} */ (topic());

/** Says whether the process answers. */
export const reachability = /** @type {Topic<boolean>} */ (topic());

/** @type {Promise<void> | undefined} */
let checking;
let identity = "";

/** @param {Path} path */
export function can(path) {
  return session.procedures.some((procedure) => procedure.path === path);
}

/** @param {string} server */
export function hasFiles(server) {
  return session.servers.some((each) => each.name === server && each.hasFiles);
}

/** Asks who we are until the process answers. */
export function checkSession() {
  checking ??= askUntilAnswered().finally(() => (checking = undefined));
  return checking;
}

async function askUntilAnswered() {
  for (;;) {
    const answer = await ask().catch(() => undefined);
    reachability.publish(answer !== undefined);
    if (answer) return adopt(answer);
    await sleep(retryMilliseconds);
  }
}

/** @returns {Promise<typeof session>} */
async function ask() {
  const status = await query("auth.status", {});
  if (!status.account) return { status, procedures: [], servers: [] };
  const [{ procedures }, { servers }] = await Promise.all([query("procedures.list", {}), query("servers_list", {})]);
  return { status, procedures, servers };
}

/** @param {typeof session} answer */
function adopt(answer) {
  Object.assign(session, answer);
  const before = identity;
  identity = JSON.stringify([answer.status, answer.servers.map((server) => [server.name, server.hasFiles])]);
  if (identity !== before) sessionChanges.publish();
}

doubts.listen(checkSession);
