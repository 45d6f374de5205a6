/** @import { Resource } from "../components/resource.js" */
/** @import { View } from "../core/navigation.js" */
/** @import { Health } from "./overview/health.js" */
import { button } from "../components/button.js";
import { chart } from "../components/chart.js";
import { teamColours } from "../components/event.js";
import { select } from "../components/form.js";
import { card, pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { query } from "../core/api.js";
import { h } from "../core/dom.js";
import { gameEvents } from "../core/live.js";
import { can } from "../core/session.js";
import { feed } from "./overview/feed.js";
import { health, loadHealth } from "./overview/health.js";
import { changeMap, unban } from "./overview/moderation.js";
import { scoreboard } from "./overview/scoreboard.js";

const changesRoster = new Set(["player_connect", "player_disconnect", "map_start", "round_start"]);

/** @param {View} view */
export function overviewPage(view) {
  const { server, signal } = view;
  /** @type {Map<unknown, string | undefined>} */
  const colours = new Map();
  /** @type {Health | undefined} */
  let latest;
  const happenings = feed(view, (userid) => colours.get(userid));

  /** @type {Resource} */
  const game = resource(view, {
    pollSeconds: 5,
    load: async () => (latest = await loadHealth(server, latest)),
    render(found) {
      for (const { userid, team } of found.state?.players ?? []) colours.set(userid, teamColours.get(team));
      happenings.redraw();
      return [health(found), found.state && scoreboard(server, found.state, game.reload)];
    },
  });
  gameEvents.listen(({ action }) => changesRoster.has(action) && game.refresh(), signal);

  const actions = can("moderate") && [
    button("Unban…", () => unban(server)),
    button("Change map…", () => changeMap(server).then(game.reload)),
  ];
  return [
    pageHeader("Overview", "The game as it is now.", actions),
    h("div", { class: "overview" }, h("div", { class: "stack" }, game.element, trend(view)), happenings.element),
  ];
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
