/**
 * Procedures word their refusals for agents: they name arguments, and the tool to call next.
 * This rewords them for a person, who has pages and buttons instead.
 */

/** @import { Output } from "#router" */

/** Where a person finds what a tool gives an agent. Advice about any other tool is left out. */
const places = new Map([
  ["bridge_status", "the Overview"],
  ["get_live_state", "the Overview"],
  ["list_plugins", "the Plugins page"],
  ["get_errors", "the Errors page"],
  ["list_bans", "the Bans page"],
  ["list_maps", "the Maps page"],
  ["history_list", "the Activity page"],
  ["get_event_log", "the Events page"],
  ["get_handles", "the Plugins page"],
  ["get_incidents", "the Health page"],
  ["profile", "the Health page"],
]);

/** Names that would read badly with no more than spaces put in. */
const spellings = new Map([
  ["steamid", "SteamID"],
  ["userid", "user id"],
  ["expiresInDays", "number of days"],
  ["minutes", "number of minutes"],
]);

/** Quoted text is a player's, a file's or the game's, and is never reworded. */
const quoted = /"(?:[^"\\\n]|\\.)*"|`[^`\n]*`/g;
const clauseBreak = /(; |\. |: |, (?=or |so |and |then )|\n)/;
const argumentAdvice =
  /\b[a-z]\w*: (?:true|false)\b|\b(?:give|with|set) [a-z]+[A-Z]\w*\b|^(?:or |so )?(?:[Pp]ass \w|[Cc]all (?:again|with))/;

/** Advice that only someone at the host can follow: a key of the config, or a command of ours. */
const hostAdvice = /\b(?:rcon|socket|paths|limits|compiler|http|remote)\.[a-z]\w+|`sourcemod-mcp |\bthe config\b|[ (]\+ip\b/;

/** The game's console takes each text that a person types as an argument, which is nothing that they need know. */
const consoleArgument = /^((?:\w+: )?)a console argument (?=cannot )/;

/** A word that is no part of a path, a file's name or a longer name. */
const word = /(?<![\w./\\-])[a-z]\w*(?![\w/\\-]|\.\w)/g;

/** @type {Output<"procedures.list">} */
let catalogue = { procedures: [], toolNames: [] };

/** @param {typeof catalogue} listed */
export function learnNames(listed) {
  catalogue = listed;
}

/**
 * @param {string} said
 * @param {string} [path] of the procedure that refused, or else of any
 */
export function inPersonsWords(said, path) {
  const text = said.replace(consoleArgument, (_, field) => field || "The text ");
  const [, named = "", fault = ""] = /^([\w.[\]]+(?:, \w+)*): (.*)/s.exec(text) ?? [];
  const names = named.split(/, |[.[].*/).filter(Boolean);
  if (!names.some((each) => isArgument(each, path))) return withoutAgentAdvice(text);
  const subject = /^(must|is|has|needs|cannot|may|does) /.test(fault) ? `The ${names.map(spelt).join(" or ")} ` : "";
  return subject + withoutAgentAdvice(fault);
}

/**
 * Rewords a note, and gives it a capital and a full stop. One that starts with a file's name keeps its case.
 * @param {string} text
 */
export function sentence(text) {
  return inPersonsWords(text)
    .replace(/^[a-z](?=[a-z]*,? )/, (first) => first.toUpperCase())
    .replace(/[^.?]$/, "$&.");
}

/**
 * @param {string} key
 * @param {string | undefined} path
 */
function isArgument(key, path) {
  return catalogue.procedures.some((procedure) => {
    const { properties = {} } = /** @type {{ properties?: object }} */ (procedure.inputSchema);
    return procedure.path === (path ?? procedure.path) && Object.hasOwn(properties, key);
  });
}

/** @param {string} text */
function withoutAgentAdvice(text) {
  const pieces = text.replace(quoted, (quote) => `"${"#".repeat(quote.length - 2)}"`).split(clauseBreak);
  // `overwrite: true` is one piece of advice, though it holds a break.
  /** @type {{ joint: string, words: string, blanked: string }[]} */
  const clauses = [];
  for (let index = 0, at = 0; index < pieces.length; index += 2) {
    const [joint = "", blanked = ""] = [index > 0 ? pieces[index - 1] : "", pieces[index]];
    const words = text.slice((at += joint.length), (at += blanked.length));
    const last = clauses.at(-1);
    if (last && joint === ": " && /^(true|false)\b/.test(blanked)) {
      last.words += joint + words;
      last.blanked += joint + blanked;
    } else clauses.push({ joint, words, blanked });
  }

  let kept = "";
  let dropping = false;
  let sentenceEnded = false;
  for (const { joint, words, blanked } of clauses) {
    const plain = reworded(words, blanked, kept === "");
    sentenceEnded ||= joint === ". ";
    // What hangs on a dropped clause goes with it.
    dropping = plain === undefined || (dropping && /^[:,]/.test(joint));
    if (dropping) continue;
    kept += (kept && (sentenceEnded ? ". " : joint)) + plain;
    sentenceEnded = false;
  }
  return text.endsWith(".") && kept && !kept.endsWith(".") ? `${kept}.` : kept;
}

/**
 * @param {string} clause
 * @param {string} blanked the clause with its quotations blanked out
 * @param {boolean} essential it says what went wrong, so it cannot be left out
 * @returns {string | undefined} undefined if the clause is not for this user
 */
function reworded(clause, blanked, essential) {
  const page = places.get(/^Call (\w+)/.exec(clause)?.[1] ?? "");
  if (page && essential) return `See ${page}`;
  let unfit = argumentAdvice.test(blanked) || (lacksHost() && hostAdvice.test(clause));
  const plain = clause.replace(word, (found, at) => {
    const before = blanked.slice(0, at);
    // A tool such as `profile` is also an everyday word.
    const isTool =
      catalogue.toolNames.includes(found) && blanked[at] !== "#" && (found.includes("_") || /\b([Cc]all|[Uu]se) $/.test(before));
    if (!isTool) return found;
    const place = /(^|\b(?:[Ss]ee|from|in) )$/.test(before) && !clause.startsWith(`${found} with `) && places.get(found);
    unfit ||= !place;
    return place || spelt(found);
  });
  return unfit && !essential ? undefined : plain;
}

/** Whether the user is signed in, and no admin. */
function lacksHost() {
  return catalogue.procedures.length > 0 && !catalogue.procedures.some(({ path }) => path === "doctor");
}

/** @param {string} identifier */
function spelt(identifier) {
  return spellings.get(identifier) ?? identifier.replace(/_|(?=[A-Z])/g, " ").toLowerCase();
}
