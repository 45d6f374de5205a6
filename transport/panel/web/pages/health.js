/** @import { View } from "../core/navigation.js" */
import { pageHeader } from "../components/layout.js";
import { h } from "../core/dom.js";
import { can } from "../core/session.js";
import { frameTimes } from "./health/frame-times.js";
import { incidentList } from "./health/incidents.js";
import { present } from "./health/present.js";
import { profiler } from "./health/profile.js";

/** @param {View} view */
export function healthPage(view) {
  const profile = can("profile") ? profiler(view) : undefined;
  const chart = frameTimes(view);
  const outages = incidentList(view, chart.markOutages);
  return [
    pageHeader("Health", "Why the game lags, and why it went down."),
    h(
      "div",
      { class: "stack health" },
      present(view, profile?.start, () => outages.scrollIntoView()),
      chart.element,
      profile?.element,
      outages,
    ),
  ];
}
