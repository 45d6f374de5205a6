/** @import { Output } from "#router" */
/** @import { Tone } from "../../components/text.js" */
/** @import { View } from "../../core/navigation.js" */
import { button } from "../../components/button.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { badge, notice, time } from "../../components/text.js";
import { query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { gameEvents } from "../../core/live.js";
import { withCode } from "../overview/health.js";
import { evidence } from "./evidence.js";
import { span } from "./format.js";

/** @typedef {Output<"get_incidents">["incidents"][number]} Incident */

/** @type {Record<string, [Tone, string]>} */
const kinds = {
  crash: ["bad", "Crash"],
  freeze: ["bad", "Freeze"],
  restart: ["plain", "Restart"],
  unreachable: ["warn", "Unreachable"],
  unknown: ["warn", "Outage"],
};

const pageSize = 10;
const allKept = 200;

/**
 * The times that the game went down. Each opens to its evidence.
 * @param {View} view
 * @param {(incidents: Incident[]) => void} loaded
 */
export function incidentList(view, loaded) {
  let shown = pageSize;
  /** @type {Map<number, ReturnType<typeof row>>} kept from one drawing to the next, with the evidence that each has loaded */
  const rows = new Map();

  const { element, reload, refresh } = resource(view, {
    pollSeconds: 60, // an outage can change its kind, which is no event
    load: () => query("get_incidents", { server: view.server, limit: allKept }),
    render({ incidents, shared, note }) {
      loaded(incidents);
      return [
        note && notice("plain", h("span", {}, withCode(note))),
        shared && notice("warn", shared.join("\n")),
        incidents.length === 0 && h("p", { class: "empty muted" }, note ? "None is on record." : "The game has not gone down."),
        incidents.slice(0, shown).map((incident) => {
          const known = rows.get(incident.id) ?? row(view, incident.id);
          rows.set(incident.id, known);
          return known(incident);
        }),
        incidents.length > shown && h("footer", {}, button("Show older", showMore, { class: "small" })),
      ];
    },
  });
  gameEvents.listen(({ action }) => (action === "server_down" || action === "server_up") && refresh(), view.signal);

  /** @returns {Promise<void>} */
  function showMore() {
    shown += pageSize;
    return reload();
  }

  return card({ title: "Why did it go down?" }, element);
}

/**
 * Returns the function that brings an incident's row up to date.
 * @param {View} view
 * @param {number} id
 */
function row(view, id) {
  const summary = h("summary", {});
  const details = h("details", { class: "incident", "data-key": id }, summary);
  /** @type {ReturnType<typeof evidence> | undefined} */
  let opened;
  let drawn = "";
  details.addEventListener("toggle", () => {
    if (!opened) details.append((opened = evidence(view, id)).element);
    else if (details.open) opened.reload();
  });

  /** @param {Incident} incident */
  return (incident) => {
    if (drawn === JSON.stringify(incident)) return details;
    drawn = JSON.stringify(incident);
    const { kind, at, map, ongoing, downSeconds } = incident;
    const [tone, name] = kinds[kind] ?? ["warn", kind];
    if (ongoing && !opened) details.open = true;
    const length = ongoing ? "still down" : downSeconds && `down for ${span(downSeconds)}`;
    const facts = [map && `on ${map}`, length].filter(Boolean).join(", ");
    summary.replaceChildren(badge(tone, name), " ", time(at), " ", h("span", { class: "muted" }, facts));
    opened?.refresh();
    return details;
  };
}
