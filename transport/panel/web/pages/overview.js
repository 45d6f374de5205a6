/** @import { Output } from "#router" */
/** @import { Resource } from "../components/resource.js" */
/** @import { View } from "../core/navigation.js" */
/** @import { Health } from "./overview/health.js" */
import { button } from "../components/button.js";
import { chart } from "../components/chart.js";
import { teamColours } from "../components/event.js";
import { select } from "../components/form.js";
import { card, pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { notice } from "../components/text.js";
import { messageOf, query } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { gameEvents } from "../core/live.js";
import { pulseChanges, trouble } from "../core/pulse.js";
import { can } from "../core/session.js";
import { feed } from "./overview/feed.js";
import { health, loadHealth } from "./overview/health.js";
import { changeMap, unban } from "./overview/moderation.js";
import { scoreboard } from "./overview/scoreboard.js";

/** @typedef {{ state?: Output<"get_live_state">, failure?: string }} Roster */

const changesRoster = new Set(["player_connect", "player_disconnect", "map_start", "round_start"]);

/** @param {View} view */
export function overviewPage(view) {
  const { server, signal } = view;
  /** @type {Map<unknown, string | undefined>} */
  const colours = new Map();
  /** @type {Roster | undefined} */
  let roster;
  /** @type {Health | undefined} */
  let link;
  const figures = h("div", { class: "stack" });
  const happenings = feed(view, (userid) => colours.get(userid));

  // The pulse notices a freeze long before a call times out, and what was read before it is then out of date.
  function draw() {
    const state = trouble(server) ? undefined : roster?.state;
    patch(
      figures,
      link && health(link, state, trouble(server)?.state),
      !trouble(server) && roster?.failure && notice("bad", roster.failure),
      state && scoreboard(server, state, game.reload),
    );
    return figures;
  }

  /** @type {Resource} */
  const game = resource(view, {
    pollSeconds: 5,
    async load() {
      const [found, checked] = await Promise.all([loadRoster(server), loadHealth(server, link)]);
      return { found, checked };
    },
    render({ found, checked }) {
      [roster, link] = [found, checked];
      for (const { userid, team } of roster.state?.players ?? []) colours.set(userid, teamColours.get(team));
      happenings.redraw();
      return draw();
    },
  });
  gameEvents.listen(({ action }) => changesRoster.has(action) && game.refresh(), signal);
  pulseChanges.listen(() => {
    draw();
    game.refresh();
  }, signal);

  const actions = can("moderate") && [
    button("Unban…", () => unban(server)),
    button("Change map…", () => changeMap(server).then(game.reload)),
  ];
  return [
    pageHeader("Overview", "The game as it is now.", actions),
    h("div", { class: "overview" }, h("div", { class: "stack" }, game.element, trend(view)), happenings.element),
  ];
}

/**
 * @param {string} server
 * @returns {Promise<Roster>}
 */
async function loadRoster(server) {
  if (trouble(server)) return {}; // the call would only hang
  return query("get_live_state", { server }).then(
    (state) => ({ state }),
    (error) => ({ failure: messageOf(error) }),
  );
}

/** @param {View} view */
function trend(view) {
  /** @type {[string, string][]} */
  const periods = [
    ["1", "Last hour"],
    ["6", "Last 6 hours"],
    ["24", "Last day"],
    ["168", "Last week"],
  ];
  const hours = select(periods, localStorage.getItem("trend") ?? "1", { "aria-label": "Period", class: "small" });
  const { element, reload } = resource(view, {
    pollSeconds: 30,
    load: () => query("events.trend", { server: view.server, hours: Number(hours.value) }),
    render: ({ points }) => chart(points),
  });
  hours.addEventListener("change", () => {
    localStorage.setItem("trend", hours.value);
    reload();
  });
  return card({ title: "Players and errors", actions: hours }, element);
}
