/** @import { Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
import { button } from "../../components/button.js";
import { deeds } from "../../components/event.js";
import { card } from "../../components/layout.js";
import { badge, notice, theirs, time } from "../../components/text.js";
import { query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, duration } from "../../core/format.js";
import { href } from "../../core/navigation.js";
import { ban, openPlayer } from "../overview/moderation.js";
import { banEnd, banLength, banMaker, banReason, liftBan } from "./ban.js";

/** @typedef {Output<"find_player">["players"][number]} Person */

/**
 * All that is known of one person, and what can be done about them.
 * @param {string} server
 * @param {Person} person
 * @param {() => unknown} changed
 */
export function story(server, person, changed) {
  const { name, steamid, bans = [], moderation = [], chat = [], visits = [], visitCount = 0 } = person;
  const title = theirs(name || steamid);
  /**
   * @param {string} label
   * @param {string} actions
   */
  const all = (label, actions) => h("a", { href: href("/events", { q: steamid ?? name, actions }) }, label);
  return h(
    "div",
    { class: "stack story", "data-key": steamid ?? name },
    h(
      "section",
      { class: "card", "aria-label": "Player" },
      h(
        "header",
        {},
        h(
          "h2",
          { class: "nameplate" },
          title,
          person.online && badge("good", "on now"),
          bans.length > 0 && badge("bad", "banned"),
        ),
        h("div", { class: "actions" }, choices(server, person, changed)),
      ),
      h(
        "div",
        {},
        bans.map((held) =>
          notice(
            "bad",
            h("span", {}, h("strong", {}, "Banned: "), banReason(held), ". ", banEnd(held), ". ", banMaker(held), "."),
          ),
        ),
        facts(person),
      ),
    ),
    card({ title: "Moderation" }, lines(moderation.map(sanction), "None is recorded.")),
    card(
      { title: "Last chat", actions: chat.length > 0 && all("All chat", "player_say") },
      lines(
        chat.map(({ at, text }) => [time(at), theirs(text)]),
        "None is recorded.",
      ),
    ),
    card(
      {
        title: counted(visitCount, "visit"),
        actions: visits.length > 0 && all("All visits", "player_connect player_disconnect"),
      },
      lines(
        visits.map((each, index) => visit(each, index === 0 && each.userid === person.userid)),
        "None is recorded.",
      ),
    ),
  );
}

/**
 * @param {string} server
 * @param {Person} person
 * @param {() => unknown} changed
 */
function choices(server, { name, steamid, userid, bans = [] }, changed) {
  async function manage() {
    const { players } = await query("get_live_state", { server });
    const player = players.find((each) => each.userid === userid);
    if (player) return openPlayer(server, player, changed);
    await changed();
    throw new Error(`${name} has just left.`);
  }
  if (userid) return button("Manage…", manage, { "data-key": "manage" });
  if (!steamid) return undefined;
  return bans.length > 0
    ? button("Unban…", () => liftBan(server, steamid, name).finally(changed), { "data-key": "unban" })
    : button("Ban…", () => ban(server, { steamid, name }).finally(changed), { "data-key": "ban" });
}

/** @param {Person} person */
function facts({ steamid, names, firstSeen, lastSeen, online }) {
  const known = {
    SteamID: steamid ? h("code", {}, steamid) : "None is known, as for a bot",
    "Other names": names.length > 1 && names.slice(1).map((other, index) => [index > 0 && ", ", theirs(other)]),
    "First seen": firstSeen && time(firstSeen),
    "Last seen": !online && lastSeen && time(lastSeen),
  };
  return h(
    "dl",
    { class: "facts" },
    Object.entries(known).map(([label, value]) => value && [h("dt", {}, label), h("dd", {}, value)]),
  );
}

/**
 * @param {Child[]} rows each a time, and what happened then
 * @param {string} none
 */
function lines(rows, none) {
  if (rows.length === 0) return h("p", { class: "muted none" }, none);
  return h(
    "ol",
    {},
    rows.map((row) => h("li", {}, row)),
  );
}

/** @param {NonNullable<Person["moderation"]>[number]} act */
function sanction({ at, action, by, reason, minutes, unsure }) {
  const words = [
    h("strong", {}, deeds.get(action) ?? action),
    minutes !== undefined && ` for ${banLength(minutes)}`,
    by && [" by ", theirs(by)],
    reason && [": ", theirs(reason)],
    unsure && [" ", badge("warn", "outcome unknown")],
  ];
  return [time(at), h("span", {}, words)];
}

/**
 * @param {NonNullable<Person["visits"]>[number]} stay
 * @param {boolean} lasts
 */
function visit({ joined, left, reason }, lasts) {
  const why = reason && h("span", { class: "muted" }, ": ", theirs(reason));
  if (!joined) return [time(left ?? ""), h("span", {}, "Left", why)];
  if (!left) return [time(joined), h("span", {}, lasts ? "Joined, and is still on" : "Joined; no leave is recorded")];
  const seconds = (Date.parse(left) - Date.parse(joined)) / 1000;
  return [time(joined), h("span", {}, `Stayed ${seconds < 60 ? "under a minute" : duration(seconds)}`, why)];
}
