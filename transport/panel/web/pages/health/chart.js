/** @import { Output } from "#router" */
/** @import { Incident } from "./incidents.js" */
import { h, svg } from "../../core/dom.js";
import { counted, moment } from "../../core/format.js";
import { milliseconds } from "./format.js";

/** @typedef {Output<"events.trend">} Trend */
/** @typedef {Trend["points"][number]} Point */

/** In the drawing's own units. A point is one unit wide. */
const height = 100;
const fewestPoints = 15;

/** The scale is logarithmic, so that a slow tick shows beside a freeze. It starts at the first, and ends above the worst frame. */
const floorMs = 7;
const marksMs = [15, 100, 1000, 10_000];

/**
 * The usual and the longest frame of each step, with hitches and outages marked.
 * @param {Trend} trend
 * @param {Incident[]} incidents
 */
export function frameChart({ points: period, stepSeconds }, incidents) {
  const points = trimmed(period, incidents);
  const start = Date.parse(points[0]?.at ?? "");
  /** @param {number} time */
  const xOf = (time) => (time - start) / 1000 / stepSeconds;
  const outages = incidents
    .map(({ at, ongoing, downSeconds = 0 }) => ({
      from: xOf(Date.parse(at)),
      to: ongoing ? points.length : xOf(Date.parse(at) + downSeconds * 1000),
    }))
    .filter(({ to }) => to >= 0);

  const ceilingMs = 1.5 * Math.max(150, ...points.map((point) => point.frameMaxMs ?? 0));
  /** @param {number} ms */
  const yOf = (ms) => height * (1 - Math.log(Math.max(ms, floorMs) / floorMs) / Math.log(ceilingMs / floorMs));
  /** @param {(point: Point) => boolean} chosen */
  const bars = (chosen) =>
    points.map((p, x) => (p.frameMaxMs && chosen(p) ? `M${x + 0.1} ${height}V${yOf(p.frameMaxMs)}h.8V${height}z` : "")).join("");
  const usual = points.map(({ frameP50Ms: ms }, x) => (ms ? `${points[x - 1]?.frameP50Ms ? "V" : `M${x} `}${yOf(ms)}h1` : ""));

  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${points.length} ${height}`, preserveAspectRatio: "none" },
    svg("path", { class: "longest", d: bars((point) => !point.hitches) }),
    svg("path", { class: "hitch", d: bars((point) => Boolean(point.hitches)) }),
    svg("path", { class: "outage", d: outages.map(({ from, to }) => `M${Math.max(0, from)} 0v${height}H${to}V0z`).join("") }),
    svg("path", { class: "usual", d: usual.join("") }),
    points.map((point, x) => svg("rect", { class: "readout", x, width: 1, height }, svg("title", {}, describe(point)))),
  );
  const scale = marksMs
    .filter((ms) => ms < ceilingMs)
    .map((ms) => [
      svg("line", { x2: "100%", y1: `${yOf(ms)}%`, y2: `${yOf(ms)}%` }),
      svg("text", { x: -6, y: `${yOf(ms)}%` }, ms < 1000 ? `${ms} ms` : `${ms / 1000} s`),
    ]);
  const times = [points[0], points[points.length >> 1]].map((point) => h("span", {}, point && moment(point.at, "minute")));
  return h(
    "figure",
    { class: "frame-chart" },
    h("figcaption", {}, summary(points, outages.length)),
    svg("svg", { "aria-hidden": "true" }, scale, drawing),
    h("div", { class: "times", "aria-hidden": "true" }, times, h("span", {}, "now")),
    h(
      "div",
      { class: "keys", "aria-hidden": "true" },
      Object.entries({ usual: "Usual frame", longest: "Longest frame", hitch: "Hitch", outage: "Outage" }).map(([key, name]) =>
        h("span", { class: key }, name),
      ),
    ),
  );
}

/**
 * Leaves out the time before anything was known.
 * @param {Point[]} period
 * @param {Incident[]} incidents newest first
 */
function trimmed(period, incidents) {
  const firstOutage = Date.parse(incidents.at(-1)?.at ?? "");
  const known = period.findIndex((point) => point.frameMaxMs !== undefined || Date.parse(point.at) >= firstOutage);
  return period.slice(Math.max(0, Math.min(known < 0 ? Infinity : known - 1, period.length - fewestPoints)));
}

/**
 * @param {Point[]} points
 * @param {number} outages
 */
function summary(points, outages) {
  const down = outages > 0 && `There ${outages === 1 ? "was" : "were"} ${counted(outages, "outage")}.`;
  const [worst] = points.toSorted((a, b) => (b.frameMaxMs ?? 0) - (a.frameMaxMs ?? 0));
  if (!worst?.frameMaxMs) return ["No frame times are stored for this period. ", down];
  const hitches = points.reduce((sum, point) => sum + (point.hitches ?? 0), 0);
  return [
    h("strong", {}, `${countHitches(hitches)}.`),
    ` The longest frame took ${milliseconds(worst.frameMaxMs)}, around ${moment(worst.at, "minute")}. `,
    down,
  ];
}

/** @param {number} count */
function countHitches(count) {
  return count === 0 ? "No hitches" : `${count.toLocaleString()} ${count === 1 ? "hitch" : "hitches"}`;
}

/** @param {Point} point */
function describe({ at, frameP50Ms = 0, frameMaxMs, hitches = 0, players }) {
  if (!frameMaxMs) return `${moment(at, "minute")}: no frames were timed`;
  const crowd = players === undefined ? "" : `, ${counted(players, "player")}`;
  return `${moment(at, "minute")}: usually ${milliseconds(frameP50Ms)}, at most ${milliseconds(frameMaxMs)}. ${countHitches(hitches)}${crowd}`;
}
