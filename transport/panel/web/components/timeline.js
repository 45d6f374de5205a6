/** @import { Child } from "../core/dom.js" */
import { h, patch } from "../core/dom.js";
import { paced } from "../core/pace.js";
import { button } from "./button.js";
import { resource } from "./resource.js";

/** How many rows stay on the page, beside those that the user paged back to. */
const mostRows = 300;
const mostWaiting = 1000;
const redrawMilliseconds = 150;

/**
 * A list that grows at the top as things happen, and at the bottom as the user pages back.
 * @template {{ id: number }} Entry
 * @param {{ signal: AbortSignal }} view
 * @param {object} options
 * @param {(before?: number) => Promise<{ entries: Entry[], more: boolean, before?: number, note?: string }>} options.page
 * @param {(entry: Entry) => HTMLElement} options.row
 * @param {() => Child} options.empty
 * @param {boolean} [options.latestOnly] offer no older pages
 * @param {string} [options.holdsBack] what rows are called; with it, new ones wait while the user reads further down
 * @param {number} [options.pollSeconds]
 */
export function timeline(view, { page, row, empty, latestOnly, holdsBack, pollSeconds }) {
  const body = h("div", { class: "timeline" });
  // A row that was kept would lose its focus and selection on the way through a new list.
  const list = h("ol", {});
  /** @type {Entry[]} newest first */
  let entries = [];
  let more = false;
  /** @type {string | undefined} what the oldest page that is shown says it lacks */
  let note;
  let room = mostRows;
  let filterEpoch = 0;
  /** @type {number | undefined} where the next page starts, if that is not at the oldest row */
  let before;
  /** @type {Map<number, Entry>} */
  const waiting = new Map();
  /** There are rows between those that wait and those that are shown, or too many to keep. */
  let waitingIsPartial = false;

  const isReading = () => Boolean(holdsBack) && entries.length > 0 && body.getBoundingClientRect().top < 0;
  /** @param {number} id */
  const isShown = (id) => entries.some((entry) => entry.id === id);

  /** @param {Entry[]} arrivals */
  function holdBack(arrivals) {
    for (const entry of arrivals.filter(({ id }) => id > (entries[0]?.id ?? 0))) {
      if (waiting.size < mostWaiting) waiting.set(entry.id, entry);
      else waitingIsPartial = true;
    }
  }

  function letIn() {
    if (waitingIsPartial) return reset();
    if (room > mostRows) room += waiting.size;
    merge([...waiting.values()]);
    waiting.clear();
    return draw();
  }

  function waitingRows() {
    const label = `Show ${waiting.size}${waitingIsPartial ? " or more" : ""} new ${holdsBack}${waiting.size === 1 ? "" : "s"}`;
    const toTop = () => {
      body.scrollIntoView();
      return letIn();
    };
    return h("div", { class: "arrivals", "data-key": "arrivals" }, button(label, toTop, { class: "primary small" }));
  }

  /** Starts again, as after a filter has changed. */
  function reset() {
    filterEpoch++;
    entries = [];
    room = mostRows;
    waiting.clear();
    waitingIsPartial = false;
    return reload();
  }

  /** @param {Entry[]} arrivals */
  function merge(arrivals) {
    const byId = new Map([...entries, ...arrivals].map((entry) => [entry.id, entry]));
    entries = [...byId.values()].sort((a, b) => b.id - a.id).slice(0, room);
    if (byId.size > room) [more, before] = [true, undefined];
  }

  /** @param {Entry} entry */
  function keyedRow(entry) {
    const element = row(entry);
    element.dataset.key = `${filterEpoch}-${entry.id}`;
    return element;
  }

  function draw() {
    const older = more && !latestOnly && h("footer", {}, button("Show older", showOlder, { class: "small" }));
    patch(list, entries.map(keyedRow));
    const lacks = note && !latestOnly && h("footer", { class: "hint" }, note);
    patch(body, waiting.size > 0 && waitingRows(), entries.length > 0 ? list : empty(), lacks, older);
  }

  async function showOlder() {
    const epoch = filterEpoch;
    const older = await page(before ?? Math.ceil(entries.at(-1)?.id ?? 0));
    if (epoch !== filterEpoch) return;
    room += older.entries.length;
    ({ more, note, before } = older);
    merge(older.entries);
    draw();
  }

  const { element, reload, refresh } = resource(view, {
    pollSeconds,
    load: () => page(),
    render(latest) {
      const oldest = Math.min(...latest.entries.map(({ id }) => id));
      if (isReading()) {
        waitingIsPartial ||= latest.more && oldest > (entries[0]?.id ?? 0) && !waiting.has(oldest);
        holdBack(latest.entries);
        draw();
        return body;
      }
      // Unless the new page joins up with the rows below it, those would hide a gap.
      if (!isShown(oldest)) {
        entries = entries.filter(({ id }) => id > oldest || latest.entries.length === 0);
        ({ more, note, before } = latest);
      }
      merge(latest.entries);
      draw();
      return body;
    },
  });
  const redraw = paced(draw, redrawMilliseconds);
  document.addEventListener("scroll", () => waiting.size > 0 && !isReading() && letIn(), { capture: true, signal: view.signal });

  return {
    element,
    redraw,
    refresh,
    reset,

    /** @param {Entry} entry */
    add(entry) {
      (isReading() ? holdBack : merge)([entry]);
      redraw();
    },
  };
}
