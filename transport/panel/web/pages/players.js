/** @import { Output } from "#router" */
/** @import { Resource } from "../components/resource.js" */
/** @import { View } from "../core/navigation.js" */
import { rowButton } from "../components/button.js";
import { card, pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { searchBox } from "../components/search.js";
import { actionsColumn, table } from "../components/table.js";
import { badge, empty, notice, theirs, time } from "../components/text.js";
import { query } from "../core/api.js";
import { h } from "../core/dom.js";
import { duration, moment } from "../core/format.js";
import { gameEvents } from "../core/live.js";
import { remember } from "../core/navigation.js";
import { openPlayer } from "./overview/moderation.js";
import { playerLink } from "./players/link.js";
import { story } from "./players/story.js";

/** @typedef {Output<"find_player">} Found */

const changesStanding = new Set(["player_connect", "player_disconnect", "player_moderated", "map_start"]);

/** @param {View} view */
export function playersPage(view) {
  const { server, params, signal } = view;
  let sought = params.get("q") ?? "";
  const changed = () => Promise.all([results.reload(), roster.reload()]);

  /** @type {Resource} */
  const results = resource(view, {
    load: async () => (sought ? query("find_player", { server, query: sought }) : undefined),
    render(found) {
      if (!found) return h("div", { class: "card" }, empty("Who are you looking for?", "People who have left are found too."));
      const [only] = found.count === 1 ? found.players : [];
      return [only ? story(server, only, changed) : matches(found), reach(found)];
    },
  });

  /** @type {Resource} */
  const roster = resource(view, {
    pollSeconds: 10,
    load: () => query("get_live_state", { server }),
    render: ({ players }) =>
      players.length === 0
        ? empty("Nobody is playing")
        : table(players, ({ userid }) => userid, [
            { title: "Player", className: "grow", cell: nameplate },
            { title: "On for", className: "number muted", cell: (p) => (p.bot ? "–" : duration(p.connectedSeconds)) },
            actionsColumn((player) => rowButton("Manage", player.name, () => openPlayer(server, player, changed))),
          ]),
  });
  gameEvents.listen(({ action }) => {
    if (!changesStanding.has(action)) return;
    roster.refresh();
    results.refresh();
  }, signal);

  const search = searchBox(
    { label: "Find a player", placeholder: "Part of a name, or a SteamID", value: sought, signal },
    (text) => {
      remember({ q: (sought = text) });
      results.reload();
    },
  );
  return [
    pageHeader("Players", "Who is on, and what anyone has said and done here."),
    h(
      "div",
      { class: "split players" },
      h("div", { class: "stack" }, search, results.element),
      card({ title: "On now" }, roster.element),
    ),
  ];
}

/** @param {Output<"get_live_state">["players"][number]} player */
function nameplate({ name, steamid, bot, muted, gagged }) {
  return h(
    "span",
    { class: "nameplate" },
    bot ? [theirs(name), badge("plain", "bot")] : playerLink(name, steamid),
    muted && badge("warn", "muted"),
    gagged && badge("warn", "gagged"),
  );
}

/** @param {Found} found */
function matches({ players, more }) {
  if (players.length === 0) {
    const title = more ? "Nobody found so far" : "Nobody by that name or SteamID";
    return h("div", { class: "card" }, empty(title, "Only what was recorded can be found."));
  }
  return card(
    { title: `${players.length}${more ? " or more" : ""} people match` },
    table(players, ({ steamid, name }) => steamid ?? name, [
      {
        title: "Player",
        className: "grow",
        cell: ({ name, names, steamid }) => [
          playerLink(name, steamid),
          " ",
          h("code", { class: "muted" }, steamid),
          names.length > 1 && h("p", { class: "hint" }, "Also ", theirs(names.slice(1).join(", "))),
        ],
      },
      { title: "Last seen", cell: ({ online, lastSeen }) => (online ? badge("good", "on now") : lastSeen && time(lastSeen)) },
    ]),
  );
}

/**
 * What the answer cannot know.
 * @param {Found} found
 */
function reach({ recordedSince, pauses = [], note }) {
  const sentences = [
    recordedSince && `The record goes back to ${new Date(recordedSince).toLocaleString()}.`,
    ...pauses.map(
      ({ from, to }) =>
        `Recording ${to ? `was off from ${moment(from)} to ${moment(to)}` : `has been off since ${moment(from)}`}.`,
    ),
  ];
  return h(
    "div",
    { class: "stack reach" },
    note && notice("plain", note),
    h("p", { class: "hint" }, sentences.filter(Boolean).join(" ")),
  );
}
