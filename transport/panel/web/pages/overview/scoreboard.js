/** @import { Output } from "#router" */
/** @import { Player } from "./moderation.js" */
import { button } from "../../components/button.js";
import { teamColours } from "../../components/event.js";
import { icon } from "../../components/icon.js";
import { actionsColumn, table } from "../../components/table.js";
import { badge, empty, theirs } from "../../components/text.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { can } from "../../core/session.js";
import { openPlayer } from "./moderation.js";

/**
 * @param {string} server
 * @param {Output<"get_live_state">} state
 * @param {() => unknown} changed
 */
export function scoreboard(server, { players, fromStatus }, changed) {
  if (players.length === 0) return h("div", { class: "card" }, empty("Nobody is playing", "Players appear here as they join."));
  const playing = players.some(({ team }) => teamColours.has(team)) ? teamColours.keys() : [];
  const teams = new Set([...playing, ...players.map(({ team }) => team)]);
  const verb = can("moderate") ? "Manage" : "About";

  /** @param {Player} player */
  const open = (player) =>
    button(icon("more"), () => openPlayer(server, player, changed), {
      class: "quiet small",
      "aria-label": `${verb} ${player.name}`,
    });

  /** @param {number} team */
  function roster(team) {
    const members = players.filter((player) => player.team === team).sort((a, b) => b.score - a.score || a.userid - b.userid);
    const title = teamColours.get(team)?.toUpperCase() ?? (fromStatus ? "Players" : members[0]?.teamName || "Unassigned");
    return h(
      "section",
      { class: `card team ${teamColours.get(team) ?? "neutral"}`, "data-key": team, "aria-label": title },
      h("header", {}, h("h2", {}, title), h("span", {}, counted(members.length, "player"))),
      members.length > 0 &&
        table(members, ({ userid }) => userid, [
          { title: "Player", className: "grow", cell: (player) => nameplate(player, fromStatus) },
          !fromStatus && { title: "Score", className: "number", cell: ({ score }) => score },
          { title: "Ping", className: "number muted", cell: ({ ping, bot }) => (bot ? "–" : ping) },
          actionsColumn(open),
        ]),
    );
  }

  return h("div", { class: "teams" }, [...teams].map(roster));
}

/**
 * @param {Player} player
 * @param {boolean | undefined} fromStatus
 */
function nameplate({ name, bot, alive, team, muted, gagged }, fromStatus) {
  return h(
    "span",
    { class: "nameplate" },
    theirs(name),
    bot && badge("plain", "bot"),
    !alive && !fromStatus && teamColours.has(team) && h("span", { class: "hint" }, "dead"),
    muted && badge("warn", "muted"),
    gagged && badge("warn", "gagged"),
  );
}
