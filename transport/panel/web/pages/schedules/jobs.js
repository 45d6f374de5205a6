/** @import { Child } from "../../core/dom.js" */
/** @import { Schema } from "../procedures/schema-fields.js" */
/** @import { Call } from "./servers.js" */
import { field, input, select } from "../../components/form.js";
import { pairs, theirs } from "../../components/text.js";
import { query } from "../../core/api.js";
import { h, show, uniqueId } from "../../core/dom.js";
import { can, session } from "../../core/session.js";
import { schemaFields } from "../procedures/schema-fields.js";

/**
 * A kind of thing that people schedule.
 * @typedef {object} Job
 * @property {string} title
 * @property {string} name for a new schedule, until the user gives one
 * @property {string} cron likewise
 * @property {boolean} [waitsForEmpty] likewise
 * @property {(call?: Call) => boolean} isOffered
 * @property {(call: Call) => boolean} matches
 * @property {(call: Call) => Child} inWords
 * @property {(server: string, call?: Call) => { element: Child, read: () => Call }} fields
 */

/** @type {{ words: string, call: Call }[]} */
const restarts = [
  { words: "Send _restart", call: { tool: "rcon_exec", arguments: { command: "_restart" } } },
  { words: "Send quit; the host restarts it", call: { tool: "rcon_exec", arguments: { command: "quit" } } },
  { words: "Run the config's command", call: { tool: "server_power", arguments: { action: "restart" } } },
];

/** Arguments that a schedule deals with by itself, or has no use for. */
const implied = ["server", "confirm", "shown", "brief"];

/** @param {Call} call */
function given(call) {
  return Object.fromEntries(Object.entries(call.arguments).filter(([name]) => !implied.includes(name)));
}

/**
 * Whether a call has just these arguments, besides the one that is free.
 * @param {Call} call
 * @param {Call} pattern
 * @param {string} [free]
 */
function isLike(call, pattern, free) {
  const names = new Set([...Object.keys(given(call)), ...Object.keys(pattern.arguments)]);
  return (
    call.tool === pattern.tool && [...names].every((name) => name === free || call.arguments[name] === pattern.arguments[name])
  );
}

/**
 * A job whose call differs in one line of text.
 * @param {Call} pattern
 * @param {string} free the argument that the text is for
 * @param {(box: HTMLInputElement, server: string) => Child} around
 * @returns {Pick<Job, "matches" | "fields">}
 */
function withText(pattern, free, around) {
  return {
    matches: (call) => isLike(call, pattern, free) && !String(call.arguments[free]).includes("\n"),
    fields(server, call) {
      const box = input({ required: true, value: call?.arguments[free] });
      const read = () => ({ ...pattern, arguments: { ...pattern.arguments, [free]: box.value.trim() } });
      return { element: around(box, server), read };
    },
  };
}

/**
 * @param {HTMLInputElement} box
 * @param {string} server
 */
function mapField(box, server) {
  const installed = h("datalist", { id: uniqueId() });
  box.setAttribute("list", installed.id);
  query("list_maps", { server })
    .then(({ maps }) =>
      show(
        installed,
        maps.map((value) => h("option", { value })),
      ),
    )
    .catch(() => {}); // a name can be typed all the same
  return [field("Map", box), installed];
}

/** The tools that act on one server. */
function tools() {
  return session.procedures
    .filter(({ tool, path }) => tool && !path.startsWith("schedule."))
    .map(({ path, inputSchema }) => ({ name: path.replaceAll(".", "_"), schema: /** @type {Schema} */ (inputSchema) }))
    .filter(({ schema }) => schema.properties?.server);
}

/** @type {Job["fields"]} */
function anyToolFields(_, call) {
  const choice = select(
    tools().map(({ name }) => name),
    call?.tool,
  );
  const box = h("div", { class: "form" });
  const draw = () => {
    const schema = tools().find(({ name }) => name === choice.value)?.schema ?? {};
    const properties = Object.fromEntries(Object.entries(schema.properties ?? {}).filter(([name]) => !implied.includes(name)));
    const values = Object.entries(call?.tool === choice.value ? call.arguments : {});
    const texts = values.map(([name, value]) => [name, asTyped(value, properties[name])]);
    const { fields, read } = schemaFields({ ...schema, properties }, Object.fromEntries(texts));
    show(box, fields);
    return read;
  };
  let read = draw();
  choice.addEventListener("change", () => (read = draw()));
  return { element: [field("Tool", choice), box], read: () => ({ tool: choice.value, arguments: read() }) };
}

/**
 * An argument as its field would hold it.
 * @param {unknown} value
 * @param {Schema} [schema]
 */
function asTyped(value, schema) {
  if (Array.isArray(value) && schema?.items?.type === "string") return value.join("\n");
  return typeof value === "string" || value === null ? (value ?? "") : JSON.stringify(value);
}

/** @type {Job} */
const anyTool = {
  title: "Call any tool",
  name: "Daily job",
  cron: "0 4 * * *",
  isOffered: (call) => !call || tools().some(({ name }) => name === call.tool),
  matches: () => true,
  inWords: (call) => ["Call ", h("span", { class: "mono" }, call.tool), " ", pairs(given(call))],
  fields: anyToolFields,
};

/** @type {Job[]} */
export const jobs = [
  {
    title: "Restart the game",
    name: "Nightly restart",
    cron: "0 5 * * *",
    waitsForEmpty: true,
    isOffered: () => can("rcon_exec"),
    matches: (call) => restarts.some((way) => isLike(call, way.call)),
    inWords: () => "Restart the game",
    fields(_, call) {
      const before = restarts.find((way) => call && isLike(call, way.call));
      const how = select(
        restarts.map(({ words }) => words),
        before?.words,
      );
      return {
        element: field("How", how, "A run counts as done once the game answers again."),
        read: () => /** @type {Call} */ (restarts[how.selectedIndex]?.call),
      };
    },
  },
  {
    title: "Change the map",
    name: "Map change",
    cron: "0 18 * * *",
    isOffered: () => can("moderate"),
    inWords: (call) => ["Change the map to ", h("span", { class: "mono" }, String(call.arguments.map))],
    ...withText({ tool: "moderate", arguments: { action: "change_map" } }, "map", mapField),
  },
  {
    title: "Say a message",
    name: "Message",
    cron: "*/15 * * * *",
    isOffered: () => can("moderate"),
    inWords: (call) => ["Say “", theirs(call.arguments.message), "”"],
    ...withText({ tool: "moderate", arguments: { action: "say" } }, "message", (box) =>
      field("Message", box, "Everyone sees it in chat."),
    ),
  },
  {
    title: "Run a console command",
    name: "Command",
    cron: "0 4 * * *",
    isOffered: () => can("rcon_exec"),
    inWords: (call) => ["Run ", theirs(call.arguments.command, "mono")],
    ...withText({ tool: "rcon_exec", arguments: {} }, "command", (box) => field("Command", box)),
  },
  anyTool,
];

/** @param {Call} call */
export function jobOf(call) {
  return jobs.find((job) => job.matches(call)) ?? anyTool;
}
