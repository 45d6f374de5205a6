/** @import { Child } from "../core/dom.js" */
import { h, patch } from "../core/dom.js";
import { paced } from "../core/pace.js";
import { button } from "./button.js";
import { resource } from "./resource.js";

/** How many rows stay on the page, beside those that the user paged back to. */
const mostRows = 300;
const redrawMilliseconds = 150;

/**
 * A list that grows at the top as things happen, and at the bottom as the user pages back.
 * @template {{ id: number }} Entry
 * @param {{ signal: AbortSignal }} view
 * @param {object} options
 * @param {(before?: number) => Promise<{ entries: Entry[], more: boolean, note?: string }>} options.page
 * @param {(entry: Entry) => HTMLElement} options.row
 * @param {() => Child} options.empty
 * @param {boolean} [options.latestOnly] offer no older pages
 */
export function timeline(view, { page, row, empty, latestOnly }) {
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

  /** @param {Entry[]} arrivals */
  function merge(arrivals) {
    const byId = new Map([...arrivals, ...entries].map((entry) => [entry.id, entry]));
    entries = [...byId.values()].sort((a, b) => b.id - a.id).slice(0, room);
    more ||= byId.size > room;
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
    patch(body, entries.length > 0 ? list : empty(), note && !latestOnly && h("footer", { class: "hint" }, note), older);
  }

  async function showOlder() {
    const epoch = filterEpoch;
    const older = await page(entries.at(-1)?.id);
    if (epoch !== filterEpoch) return;
    room += older.entries.length;
    ({ more, note } = older);
    merge(older.entries);
    draw();
  }

  const { element, reload } = resource(view, {
    load: () => page(),
    render(latest) {
      const oldest = Math.min(...latest.entries.map(({ id }) => id));
      // Unless the new page joins up with the rows below it, those would hide a gap.
      if (!entries.some(({ id }) => id === oldest)) {
        entries = entries.filter(({ id }) => id > oldest || latest.entries.length === 0);
        ({ more, note } = latest);
      }
      merge(latest.entries);
      draw();
      return body;
    },
  });
  const redraw = paced(draw, redrawMilliseconds);

  return {
    element,
    redraw,

    /** @param {Entry} entry */
    add(entry) {
      merge([entry]);
      redraw();
    },

    /** Starts again, after a filter has changed. */
    reset() {
      filterEpoch++;
      entries = [];
      room = mostRows;
      return reload();
    },
  };
}
