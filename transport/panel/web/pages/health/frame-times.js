/** @import { View } from "../../core/navigation.js" */
/** @import { Incident } from "./incidents.js" */
import { select } from "../../components/form.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { query } from "../../core/api.js";
import { gameEvents } from "../../core/live.js";
import { sleep } from "../../core/pace.js";
import { frameChart } from "./chart.js";

/** @type {[string, string][]} */
const periods = [
  ["1", "Last hour"],
  ["6", "Last 6 hours"],
  ["24", "Last day"],
  ["168", "Last week"],
];

/**
 * The card with the chart. It is given the outages, since asking for those again would wait on a game that is down.
 * @param {View} view
 */
export function frameTimes(view) {
  const hours = select(periods, localStorage.getItem("frames") ?? "1", { "aria-label": "Period", class: "small" });
  /** @type {Incident[]} */
  let outages = [];
  const { element, reload, refresh } = resource(view, {
    pollSeconds: 30,
    load: () => query("events.trend", { server: view.server, hours: Number(hours.value) }),
    render: (trend) => frameChart(trend, outages),
  });
  hours.addEventListener("change", () => {
    localStorage.setItem("frames", hours.value);
    reload();
  });
  // The figures are stored a moment after the event.
  gameEvents.listen(({ action }) => action === "hitch" && sleep(1000).then(refresh), view.signal);
  return {
    element: card({ title: "Frame times", actions: hours }, element),

    /** @param {Incident[]} known */
    markOutages(known) {
      if (JSON.stringify(known) === JSON.stringify(outages)) return;
      outages = known;
      refresh();
    },
  };
}
