/** @import { Resource } from "../components/resource.js" */
/** @import { View } from "../core/navigation.js" */
/** @import { Ban } from "./players/ban.js" */
import { button, rowButton } from "../components/button.js";
import { ask } from "../components/dialog.js";
import { field, input } from "../components/form.js";
import { pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { searchBox } from "../components/search.js";
import { actionsColumn, table } from "../components/table.js";
import { empty, notice } from "../components/text.js";
import { query } from "../core/api.js";
import { h, show, uniqueId } from "../core/dom.js";
import { onWrite } from "../core/live.js";
import { href, navigate, remember } from "../core/navigation.js";
import { ban } from "./overview/moderation.js";
import { banEnd, banMaker, banReason, liftBan } from "./players/ban.js";
import { playerLink } from "./players/link.js";

const pageSize = 50;

/** Close enough to tell a SteamID from a name. The procedure checks it. */
const steamidLike = /U:1:\d|STEAM_\d:|7656\d{13}/i;

/** @param {View} view */
export function bansPage(view) {
  const { server, params, signal } = view;
  let player = params.get("q") ?? "";
  let offset = 0;

  /**
   * @param {string} label
   * @param {number} to
   */
  function turn(label, to) {
    const go = () => {
      offset = to;
      return list.reload();
    };
    return button(label, go, { class: "small", "data-key": label });
  }

  /** @param {Ban} held */
  function unban({ steamid, name }) {
    if (!steamid) return undefined;
    return rowButton("Unban", name || steamid, () => liftBan(server, steamid, name).finally(list.reload));
  }

  /** @type {Resource} */
  const list = resource(view, {
    pollSeconds: 60,
    load: () => query("list_bans", { server, player, offset, limit: pageSize }),
    render: ({ bans, complete, more, note, sourceBans }) => [
      note && notice("warn", note),
      bans.length === 0
        ? empty(nothing(complete, player, offset))
        : table(bans, ({ keeper, steamid, address, at }) => [keeper, steamid, address, at].join(), [
            { title: "Player", className: "banned", cell: banned },
            { title: "Why", className: "grow wide-only", cell: (held) => [banReason(held), maker(held)] },
            { title: "How long", className: "wide-only", cell: banEnd },
            actionsColumn(unban),
          ]),
      (more || offset > 0) &&
        h(
          "footer",
          { class: "actions" },
          offset > 0 && turn("Previous", offset - pageSize),
          more && turn("Next", offset + pageSize),
        ),
      sourceBans && h("footer", { class: "hint" }, "SourceBans++ runs on this server, so new bans go there."),
    ],
  });
  onWrite(view, ({ procedure }) => ["moderate", "rcon_exec", "send_intent"].includes(procedure) && list.refresh());

  const search = searchBox(
    { label: "Find a ban", placeholder: "Part of a name, or a SteamID", value: player, signal },
    (text) => {
      [player, offset] = [text, 0];
      remember({ q: text });
      list.reload();
    },
  );
  return [
    pageHeader(
      "Bans",
      "Who is kept out, why, and until when.",
      button("Ban someone…", () => banSomeone(server).finally(list.reload)),
    ),
    h("section", { class: "card bans", "aria-label": "Bans" }, h("header", { class: "filters" }, search), list.element),
  ];
}

/**
 * @param {boolean} complete
 * @param {string} player
 * @param {number} offset
 */
function nothing(complete, player, offset) {
  if (!complete) return player ? "No match in what could be searched" : "Not all bans could be read";
  if (offset > 0) return "No more bans";
  return player ? "No ban matches" : "Nobody is banned";
}

/** @param {Ban} held */
function maker(held) {
  return h("p", { class: "hint" }, banMaker(held));
}

/**
 * A phone has no room for columns, so there this cell tells it all.
 * @param {Ban} held
 */
function banned(held) {
  const { name, steamid, address } = held;
  return [
    steamid ? playerLink(name, steamid) : h("code", {}, address),
    h("p", { class: "hint" }, steamid ? name && h("code", {}, steamid) : [name && [h("bdi", {}, name), ". "], "An address"]),
    h("div", { class: "narrow-only" }, banReason(held), ". ", banEnd(held), maker(held)),
  ];
}

/**
 * Finds out who is meant, and then asks as for any ban.
 * @param {string} server
 */
async function banSomeone(server) {
  const leavers = h("datalist", { id: uniqueId() });
  const who = input({ required: true, maxlength: 100, list: leavers.id });
  suggestLeavers(server, leavers).catch(() => undefined); // the name can still be typed
  const people = await ask({
    title: "Ban someone",
    body: [field("Player", who, "Part of a name, or a SteamID in any form. They need not be on the server."), leavers],
    submit: "Next",
    async action() {
      const sought = who.value.trim();
      const { players, more } = await query("find_player", { server, query: sought });
      const accounts = players.flatMap(({ steamid, name }) => (steamid ? [{ steamid, name }] : []));
      if (accounts.length > 0) return { accounts, more, sought };
      if (steamidLike.test(sought)) return { accounts: [{ steamid: sought, name: "" }], more: false, sought };
      throw new Error("Nobody with a SteamID is recorded under that name.");
    },
  });
  if (!people) return undefined;
  const [only, ...others] = people.accounts;
  if (only && others.length === 0 && !people.more) return ban(server, only);
  return navigate(href("/players", { q: people.sought }));
}

/**
 * @param {string} server
 * @param {HTMLDataListElement} into
 */
async function suggestLeavers(server, into) {
  const { entries } = await query("get_event_log", { server, actions: ["player_disconnect"] });
  const names = new Map(entries.reverse().flatMap(({ payload }) => (payload.bot ? [] : [[payload.steamid, payload.name]])));
  show(
    into,
    [...names].map(([value, label]) => h("option", { value, label })),
  );
}
