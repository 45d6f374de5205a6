/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
import { button } from "../../components/button.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { table } from "../../components/table.js";
import { badge, time } from "../../components/text.js";
import { ApiError, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";

/** @typedef {Output<"get_handles">} Count */
/** @typedef {Count["handles"][number]} Row */

const mostRows = 10;
const ownerBytes = 20;

/**
 * Each server's first count, kept while the user visits other pages, since a leak takes time to show.
 * @type {Map<string, { count: Count, at: string }>}
 */
const baselines = new Map();

/** @param {View} view */
export function handleGrowth(view) {
  const { element, reload } = resource(view, { pollSeconds: 60, load: () => measure(view.server), render: report });
  const startAgain = () => {
    baselines.delete(view.server);
    return reload();
  };
  const actions = [button("Count now", reload, { class: "small" }), button("Reset", startAgain, { class: "small" })];
  return card({ title: "Handles", actions }, element);
}

/**
 * @param {string} server
 * @returns {Promise<{ since: string, total: number, rows: Row[] }>}
 */
async function measure(server) {
  const baseline = baselines.get(server);
  try {
    const count = await query("get_handles", { server, since: baseline?.count.snapshot, limit: 500 });
    const start = baseline ?? { count, at: new Date().toISOString() };
    baselines.set(server, start);
    // A later count lists only what has changed.
    const rows = new Map([...start.count.handles, ...count.handles].map((row) => [keyOf(row), row]));
    return { since: start.at, total: count.total, rows: [...rows.values()].filter((row) => row.count > 0) };
  } catch (error) {
    const expired = baseline && error instanceof ApiError && error.code === "NOT_FOUND";
    if (!expired) throw error;
    baselines.delete(server);
    return measure(server);
  }
}

/**
 * An owner is named in full only while it is loaded, so a row is known by as much of the name as SourceMod keeps.
 * @param {Row} row
 */
function keyOf({ plugin, type }) {
  const kept = new TextDecoder().decode(new TextEncoder().encode(plugin).subarray(0, ownerBytes));
  return `${kept.replace(/\uFFFD+$/, "")}\n${type}`;
}

/** @param {Awaited<ReturnType<typeof measure>>} measured */
function report({ since, total, rows }) {
  const top = rows.toSorted((a, b) => (b.growth ?? 0) - (a.growth ?? 0) || b.count - a.count).slice(0, mostRows);
  return [
    table(top, keyOf, [
      {
        title: "Owner",
        className: "grow",
        cell: ({ plugin, type }) => [h("span", { class: "mono" }, plugin), " ", h("span", { class: "hint" }, type)],
      },
      { title: "Open", className: "number", cell: ({ count }) => count.toLocaleString() },
      { title: "Growth", className: "number", cell: ({ growth = 0 }) => (growth > 0 ? badge("warn", `+${growth}`) : growth) },
    ]),
    h("footer", { class: "hint" }, `${counted(total, "handle")} in all. Growth is since `, time(since), "."),
  ];
}
