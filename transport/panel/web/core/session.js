/** @import { Output, Path } from "#router" */
/** @import { Topic } from "./topic.js" */
import { doubts, lasting, messageOf, query } from "./api.js";
import { sleep } from "./pace.js";
import { topic } from "./topic.js";
import { learnNames } from "./wording.js";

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

/** Says why the process cannot be reached, or "" once it can. */
export const outages = /** @type {Topic<string>} */ (topic());

/** @type {Promise<void> | undefined} */
let checking;
let stale = false;
let identity = "";
let replacing = false;
/** The account that last used this tab, kept over a reload. */
let user = sessionStorage.getItem("user");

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
  stale = true;
  checking ??= askUntilFresh().finally(() => (checking = undefined));
  return checking;
}

/** Costs one call while nothing has changed. */
export async function confirmSession() {
  const status = await query("auth.status", {}, lasting).catch(() => session.status);
  if (JSON.stringify(status) !== JSON.stringify(session.status)) await checkSession();
}

async function askUntilFresh() {
  while (stale) {
    stale = false;
    const answer = await ask().catch(messageOf);
    if (typeof answer === "string") {
      outages.publish(answer);
      stale = true;
      await sleep(retryMilliseconds);
    } else {
      outages.publish("");
      if (isSomeoneElse(answer.status)) await startAfresh();
      adopt(answer);
    }
  }
}

/** @returns {Promise<typeof session>} */
async function ask() {
  const status = await query("auth.status", {}, lasting);
  if (!status.account) return { status, procedures: [], servers: [] };
  const [catalogue, { servers }] = await Promise.all([query("procedures.list", {}, lasting), query("servers_list", {}, lasting)]);
  learnNames(catalogue);
  return { status, procedures: catalogue.procedures, servers };
}

/**
 * Whether this tab holds another account's drafts, output or history. One who signs in again keeps their own.
 * @param {typeof session.status} now
 */
function isSomeoneElse({ account }) {
  if (!account) return false;
  const last = user;
  user = `${account.id} ${account.createdAt}`;
  sessionStorage.setItem("user", user);
  return last !== null && last !== user;
}

/**
 * Loads the panel anew, with nothing of the last account left in memory.
 * @returns {Promise<never>}
 */
function startAfresh() {
  replacing = true;
  sessionStorage.clear();
  location.replace("/");
  return new Promise(() => {});
}

/** @param {typeof session} answer */
function adopt(answer) {
  Object.assign(session, answer);
  const before = identity;
  identity = JSON.stringify([answer.status, answer.servers.map((server) => [server.name, server.hasFiles])]);
  if (identity !== before) sessionChanges.publish();
}

doubts.listen(checkSession);
// A newcomer must not be offered to stay with the last user's unsaved edits. Any page's listener comes after this one.
addEventListener("beforeunload", (event) => replacing && event.stopImmediatePropagation());
