/** @import { Child } from "../core/dom.js" */
/** @import { GameEvent } from "../core/live.js" */
import { h } from "../core/dom.js";
import { pairs, theirs } from "./text.js";

/** TF2's teams by number. Each is also a CSS class. */
export const teamColours = new Map([
  [2, "red"],
  [3, "blu"],
]);

/** What was done to a player, by its kind. */
export const deeds = new Map([
  ["ban", "Banned"],
  ["unban", "Unbanned"],
  ["kick", "Kicked"],
  ["mute", "Muted"],
  ["unmute", "Unmuted"],
  ["gag", "Gagged"],
  ["ungag", "Ungagged"],
  ["silence", "Muted and gagged"],
  ["unsilence", "Unmuted and ungagged"],
  ["dropped", "Dropped"],
]);

/**
 * A game event as a sentence, or as its fields if it is a plugin's own.
 * @param {GameEvent} event
 * @param {(userid: unknown) => string | undefined} [colourOf]
 * @returns {Child}
 */
export function describeEvent({ action, payload }, colourOf) {
  /** @param {string} prefix */
  const player = (prefix) => {
    const userid = payload[`${prefix}userid`];
    return theirs(payload[`${prefix}name`] || `#${userid}`, `player ${colourOf?.(userid) ?? ""}`);
  };
  /** @param {Child[]} words */
  const aside = (...words) => h("span", { class: "muted" }, words);

  switch (action) {
    case "player_say":
    case "player_chat":
      return [player(""), ": ", theirs(payload.text)];
    case "player_death":
      if (!payload.attacker_userid || payload.attacker_userid === payload.victim_userid)
        return [player("victim_"), aside(" died")];
      return [player("attacker_"), aside(" killed "), player("victim_"), " ", theirs(payload.weapon, "weapon")];
    case "player_connect":
      return [player(""), aside(" joined")];
    case "player_disconnect":
      return [player(""), aside(" left: ", theirs(payload.reason))];
    case "player_rename":
      return payload.plugin ? pairs(payload) : [theirs(payload.previous, "player"), aside(" is now "), player("")];
    case "player_moderated": {
      const { kind, name, steamid, address, admin_name: admin, reason } = payload;
      const deed = deeds.get(String(kind))?.toLowerCase();
      if (!deed || payload.plugin) return pairs(payload);
      const details = [admin ? [" by ", theirs(admin)] : "", reason ? [": ", theirs(reason)] : ""];
      return [theirs(name || steamid || address, "player"), aside(` was ${deed}`, details)];
    }
    case "round_start":
      return aside("A round started");
    case "round_end": {
      const team = teamColours.get(Number(payload.winner));
      return team ? [theirs(team.toUpperCase(), `player ${team}`), aside(" won the round")] : aside("The round ended");
    }
    case "map_start":
      return [aside("The map is now "), theirs(payload.map, "mono")];
    case "hitch":
      return aside(`A frame took ${payload.ms} ms`, Number(payload.count) > 1 && `, the longest of ${payload.count} hitches`);
    case "server_down":
      return ["The game went down. ", aside(String(payload.summary))];
    case "server_up":
      return "The game is back";
    case "gap":
      return aside(`${payload.lost} events were lost`);
    default:
      return pairs(payload);
  }
}
