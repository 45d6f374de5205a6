/** @import { GameEvent } from "../core/live.js" */
/** @import { View } from "../core/navigation.js" */
/** @import { Page } from "./events/search.js" */
import { button } from "../components/button.js";
import { describeEvent } from "../components/event.js";
import { field, input, select } from "../components/form.js";
import { pageHeader } from "../components/layout.js";
import { searchBox } from "../components/search.js";
import { empty, notice, time } from "../components/text.js";
import { timeline } from "../components/timeline.js";
import { mutate } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { gameEvents } from "../core/live.js";
import { remember } from "../core/navigation.js";
import { can } from "../core/session.js";
import { searchEvents } from "./events/search.js";

/** @typedef {NonNullable<Page["pauses"]>[number] & { id: number }} Pause */

const kindNames = new Map([
  ["", "All events"],
  ["player_say", "Chat"],
  ["player_connect player_disconnect", "Joins and leaves"],
  ["player_moderated", "Bans, kicks and gags"],
  ["player_death", "Kills"],
  ["map_start round_start round_end", "Maps and rounds"],
  ["sm_error", "Errors"],
  ["plugin_print", "Printed by plugins"],
]);

/** @param {View} view */
export function eventsPage(view) {
  const { server, params, signal } = view;
  const asked = params.get("actions") ?? "";
  const kinds = select([...new Map([...kindNames, [asked, kindNames.get(asked) ?? asked]])], asked);
  const since = input({ type: "datetime-local", value: params.get("since") ?? "" });
  const until = input({ type: "datetime-local", value: params.get("until") ?? "" });
  const recorder = h("div", {});
  const warning = h("div", {});
  let words = params.get("q") ?? "";
  let filter = readFilter();
  let recording = true;

  function readFilter() {
    /** @param {HTMLInputElement} box */
    const instant = ({ value }) => value && new Date(value).toISOString();
    return { actions: kinds.value.split(/[\s,]+/).filter(Boolean), since: instant(since), until: instant(until) };
  }

  const log = timeline(view, {
    holdsBack: "event",
    pollSeconds: 30, // no event tells that someone else has paused recording
    async page(before) {
      const found = await searchEvents({ server, ...filter, before, limit: 100 }, words);
      recording = found.recording;
      patch(recorder, can("set_recording") && button(recording ? "Pause recording" : "Resume recording", toggleRecording));
      patch(warning, !recording && notice("warn", "Recording is paused, so new events are not kept."));
      return { ...found, entries: [...found.entries, ...pausesOf(found, before)] };
    },
    row: (entry) => ("afterId" in entry ? pauseRow(entry) : eventRow(entry)),
    empty: () => empty(words || filter.actions.length > 0 || filter.since || filter.until ? "No events match" : "No events yet"),
  });

  async function toggleRecording() {
    await mutate("set_recording", { server, enabled: !recording });
    await log.reset();
  }

  function onchange() {
    filter = readFilter();
    remember({ q: words, actions: kinds.value, since: since.value, until: until.value });
    log.reset();
  }

  gameEvents.listen((event) => {
    const at = new Date(event.at);
    const wanted = filter.actions.length === 0 || filter.actions.includes(event.action);
    const inTime = (!filter.since || at >= new Date(filter.since)) && (!filter.until || at <= new Date(filter.until));
    if (!recording || !wanted || !inTime) return;
    if (words)
      log.refresh(); // only the server knows every spelling that matches
    else log.add(event);
  }, signal);

  for (const control of [kinds, since, until]) control.addEventListener("change", onchange);
  const search = searchBox(
    { label: "Search", placeholder: "A player, a SteamID or some words", value: words, signal },
    (text) => {
      words = text;
      onchange();
    },
  );
  return [
    pageHeader("Events", "Everything that the game has reported, latest first.", recorder),
    h(
      "section",
      { class: "card", "aria-label": "Event log" },
      h("header", { class: "filters" }, search, field("Kind", kinds), field("Since", since), field("Until", until)),
      warning,
      log.element,
    ),
  ];
}

/**
 * The pauses that fall within a page, each with an id between those of the events around it.
 * @param {Page} page
 * @param {number} [end] the id at which the page ends
 * @returns {Pause[]}
 */
function pausesOf({ pauses = [], before = 0 }, end = Infinity) {
  return pauses
    .map((pause, index) => {
      const earlier = pauses.slice(0, index).filter(({ afterId }) => afterId === pause.afterId).length;
      return { ...pause, id: pause.afterId + 1 - 1 / (earlier + 2) };
    })
    .filter(({ id }) => before < id && id < end + 1);
}

/** @param {GameEvent} event */
function eventRow(event) {
  return h(
    "li",
    { class: "event" },
    time(event.at),
    h("span", { class: "mono" }, event.action),
    h("span", {}, describeEvent(event)),
  );
}

/** @param {Pause} pause */
function pauseRow({ from, to }) {
  const words = to ? ["Recording was paused until ", time(to)] : "Recording was paused, and still is";
  return h("li", { class: "event pause" }, time(from), h("span", { class: "mono" }, "not recorded"), h("span", {}, words));
}
