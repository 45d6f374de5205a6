/** @import { View } from "../core/navigation.js" */
import { button } from "../components/button.js";
import { describeEvent } from "../components/event.js";
import { field, input } from "../components/form.js";
import { pageHeader } from "../components/layout.js";
import { empty, notice, time } from "../components/text.js";
import { timeline } from "../components/timeline.js";
import { mutate, query } from "../core/api.js";
import { h, patch, uniqueId } from "../core/dom.js";
import { gameEvents } from "../core/live.js";
import { remember } from "../core/navigation.js";
import { can } from "../core/session.js";

const commonActions =
  "player_say player_death player_connect player_disconnect round_start round_end map_start sm_error plugin_print";

/** @param {View} view */
export function eventsPage(view) {
  const { server, params, signal } = view;
  const known = h(
    "datalist",
    { id: uniqueId() },
    commonActions.split(" ").map((value) => h("option", { value })),
  );
  const kinds = input({ type: "search", list: known.id, placeholder: "All events", value: params.get("actions") ?? "" });
  const since = input({ type: "datetime-local", value: params.get("since") ?? "" });
  const recorder = h("div", {});
  const warning = h("div", {});
  let filter = readFilter();
  let recording = true;

  function readFilter() {
    return { actions: kinds.value.split(/[\s,]+/).filter(Boolean), since: since.value && new Date(since.value).toISOString() };
  }

  const log = timeline(view, {
    async page(before) {
      const found = await query("get_event_log", { server, ...filter, before, limit: 100 });
      recording = found.recording;
      patch(recorder, can("set_recording") && button(recording ? "Pause recording" : "Resume recording", toggleRecording));
      patch(warning, !recording && notice("warn", "Recording is paused, so new events are not kept."));
      return found;
    },
    row: (event) =>
      h(
        "li",
        { class: "event" },
        time(event.at),
        h("span", { class: "mono" }, event.action),
        h("span", {}, describeEvent(event)),
      ),
    empty: () => empty(filter.actions.length > 0 || filter.since ? "No events match" : "No events yet"),
  });

  async function toggleRecording() {
    await mutate("set_recording", { server, enabled: !recording });
    await log.reset();
  }

  function onchange() {
    filter = readFilter();
    remember({ actions: kinds.value, since: since.value });
    log.reset();
  }

  gameEvents.listen((event) => {
    const wanted = filter.actions.length === 0 || filter.actions.includes(event.action);
    const late = !filter.since || new Date(event.at) >= new Date(filter.since);
    if (recording && wanted && late) log.add(event);
  }, signal);

  return [
    pageHeader("Events", "Everything that the game has reported, latest first.", recorder),
    h(
      "section",
      { class: "card", "aria-label": "Event log" },
      h("header", { class: "filters", onchange }, field("Events", kinds), field("Since", since), known),
      warning,
      log.element,
    ),
  ];
}
