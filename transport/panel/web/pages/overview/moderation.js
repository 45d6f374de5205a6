/** @import { Input, Output } from "#router" */
import { button } from "../../components/button.js";
import { ask, onServer, openDialog } from "../../components/dialog.js";
import { field, input, select } from "../../components/form.js";
import { theirs } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { mutate, query, succeeded } from "../../core/api.js";
import { h, show, uniqueId } from "../../core/dom.js";
import { duration } from "../../core/format.js";
import { can } from "../../core/session.js";

/** @typedef {Output<"get_live_state">["players"][number]} Player */

/** @type {[string, string][]} */
const banLengths = [
  ["30", "30 minutes"],
  ["60", "1 hour"],
  ["1440", "1 day"],
  ["10080", "1 week"],
  ["43200", "30 days"],
  ["0", "For good"],
];

/**
 * Our own dialog has asked already, so the gate need not.
 * @param {Input<"moderate">} request
 * @param {string} done
 */
export async function moderate(request, done) {
  const { warning } = succeeded(await mutate("moderate", { ...request, confirm: true }));
  toast(warning ? `${done}. ${warning}` : done, warning ? "warn" : "good");
}

/**
 * @param {string} server
 * @param {Player} player
 * @param {() => unknown} changed
 */
export function openPlayer(server, player, changed) {
  const { userid, name, muted, gagged } = player;
  /**
   * @param {string} label
   * @param {() => Promise<unknown>} act
   */
  const choice = (label, act) =>
    button(label, () => {
      dialog.close();
      return act().then(changed);
    });
  /**
   * @param {Input<"moderate">["action"]} action
   * @param {string} done
   */
  const silence = (action, done) => () => moderate({ server, action, userid }, `${done} ${name}`);

  const choices = can("moderate") && [
    muted ? choice("Unmute", silence("unmute", "Unmuted")) : choice("Mute", silence("mute", "Muted")),
    gagged ? choice("Ungag", silence("ungag", "Ungagged")) : choice("Gag", silence("gag", "Gagged")),
    choice("Kick…", () => kick(server, player)),
    !player.bot && choice("Ban…", () => ban(server, player)),
  ];
  const done = button("Done", () => dialog.close(), { class: "primary", autofocus: true });
  const dialog = openDialog(
    name,
    onServer(server),
    h("div", { class: "form" }, facts(player), h("div", { class: "actions" }, choices, done)),
  );
}

/** @param {Player} player */
function facts({ steamid, userid, address, connectedSeconds }) {
  const known = { SteamID: steamid, "User id": userid, Address: address, "Time connected": duration(connectedSeconds) };
  return h(
    "dl",
    { class: "facts" },
    Object.entries(known).map(([label, value]) => value && [h("dt", {}, label), h("dd", { class: "mono" }, value)]),
  );
}

/**
 * @param {string} server
 * @param {Player} player
 */
function kick(server, { userid, name }) {
  const reason = input({ maxlength: 100 });
  return ask({
    title: "Kick this player?",
    body: [h("p", {}, theirs(name, "player"), " can join again at once."), field("Reason", reason, "The player sees this.")],
    submit: "Kick",
    danger: true,
    action: () => moderate({ server, action: "kick", userid, reason: reason.value }, `Kicked ${name}`),
  });
}

/**
 * @param {string} server
 * @param {{ userid?: number, steamid: string, name: string }} player who need not be connected
 */
export function ban(server, { userid, steamid, name }) {
  const reason = input({ maxlength: 100 });
  const length = select(banLengths, "60");
  // By SteamID, the ban holds even if they leave while the dialog is open.
  const target = steamid ? { steamid } : { userid };
  return ask({
    title: "Ban this player?",
    body: [
      h("p", {}, theirs(name, "player"), " ", h("code", {}, steamid)),
      field("Reason", reason, "The player sees this."),
      field("Length", length),
    ],
    submit: "Ban",
    danger: true,
    action: () =>
      moderate(
        { server, action: "ban", ...target, minutes: Number(length.value), reason: reason.value },
        `Banned ${name || steamid}`,
      ),
  });
}

/** @param {string} server */
export function unban(server) {
  const steamid = input({ required: true, class: "mono", placeholder: "[U:1:12345]" });
  return ask({
    title: "Lift a ban",
    body: field("SteamID", steamid, "The Bans page shows who is banned."),
    submit: "Unban",
    action: () => moderate({ server, action: "unban", steamid: steamid.value.trim() }, `Unbanned ${steamid.value}`),
  });
}

/** @param {string} server */
export function changeMap(server) {
  const recent = h("datalist", { id: uniqueId() });
  const map = input({ required: true, class: "mono", list: recent.id });
  query("get_event_log", { server, actions: ["map_start"] })
    .then(({ entries }) => [...new Set(entries.map(({ payload }) => payload.map))])
    .then((maps) =>
      show(
        recent,
        maps.map((value) => h("option", { value })),
      ),
    )
    .catch(() => undefined); // the name can still be typed
  return ask({
    title: "Change the map?",
    body: [field("Map", map, "The round ends at once, and everyone reconnects."), recent],
    submit: "Change map",
    danger: true,
    action: () => moderate({ server, action: "change_map", map: map.value.trim() }, `The map is now ${map.value}`),
  });
}
