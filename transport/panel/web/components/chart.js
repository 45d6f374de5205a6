/** @import { Output } from "#router" */
import { h, svg } from "../core/dom.js";
import { counted, moment } from "../core/format.js";

/** @typedef {Output<"events.trend">["points"][number]} Point */

/** The height of a lane in the drawing's own units. A point is one unit wide. */
const height = 100;
const fewestPoints = 15;

/**
 * Players and errors over time, in two lanes because their scales differ.
 * @param {Point[]} period
 */
export function chart(period) {
  const points = trimmed(period);
  const mostPlayers = Math.max(0, ...points.map((point) => point.players ?? 0));
  const mostErrors = Math.max(0, ...points.map((point) => point.errors ?? 0));
  const errors = points.reduce((sum, point) => sum + (point.errors ?? 0), 0);
  const uncaptured = points.some((point) => point.errors === undefined) ? "; none counted while capture was off" : "";
  const playerScale = Math.max(4, Math.ceil(mostPlayers / 4) * 4);
  const times = [points[0], points[points.length >> 1]].map((point) => h("span", {}, point && moment(point.at, "minute")));
  return h(
    "div",
    {
      class: "chart",
      role: "img",
      "aria-label": `At most ${counted(mostPlayers, "player")}, and ${counted(errors, "error")}${uncaptured}.`,
    },
    lane("players", `Players, peak ${mostPlayers}`, playerScale, points, playerShapes(points, playerScale)),
    lane("errors", `Errors, ${errors.toLocaleString()} in all${uncaptured}`, mostErrors, points, errorBars(points, mostErrors)),
    h("div", { class: "times" }, times, h("span", {}, "now")),
  );
}

/**
 * Leaves out the time before a new installation began, and a last step that has not been counted yet.
 * @param {Point[]} period
 */
function trimmed(period) {
  const known = period.map((point) => point.players !== undefined || point.errors !== 0);
  const start = Math.max(0, Math.min(known.indexOf(true), period.length - fewestPoints));
  return period.slice(start, known.at(-1) ? undefined : -1);
}

/**
 * @param {string} className
 * @param {string} title
 * @param {number} scale
 * @param {Point[]} points
 * @param {SVGElement[]} shapes
 */
function lane(className, title, scale, points, shapes) {
  const readouts = points.map((point, x) =>
    svg("rect", { class: "readout", x, width: 1, height }, svg("title", {}, describe(point))),
  );
  return h(
    "div",
    { class: `lane ${className}` },
    h("div", { class: "legend" }, h("span", {}, title), scale > 0 && h("span", {}, scale.toLocaleString())),
    svg("svg", { viewBox: `0 0 ${points.length} ${height}`, preserveAspectRatio: "none" }, shapes, readouts),
  );
}

/**
 * A stepped line over a filled area, broken where the game was not reached.
 * @param {Point[]} points
 * @param {number} scale
 */
function playerShapes(points, scale) {
  let line = "";
  let area = "";
  points.forEach(({ players }, x) => {
    if (players === undefined) return;
    const y = height - (players / scale) * height;
    line += points[x - 1]?.players === undefined ? `M${x} ${y}h1` : `V${y}h1`;
    area += `M${x} ${height}V${y}h1V${height}z`;
  });
  return [svg("path", { class: "area", d: area }), svg("path", { class: "line", d: line })];
}

/**
 * @param {Point[]} points
 * @param {number} scale
 */
function errorBars(points, scale) {
  const shortest = height / 10; // one error must show beside a thousand
  const bars = points.map(({ errors = 0 }, x) =>
    errors > 0 ? `M${x + 0.1} ${height}v${-Math.max(shortest, (errors / scale) * height)}h.8V${height}z` : "",
  );
  return [svg("path", { class: "bars", d: bars.join("") })];
}

/** @param {Point} point */
function describe({ at, players, errors }) {
  const failures = errors === undefined ? "errors not captured" : counted(errors, "error");
  return `${moment(at, "minute")}: ${players === undefined ? "no link" : counted(players, "player")}, ${failures}`;
}
