import { checkbox, field, input, select } from "../../components/form.js";
import { messageOf, query } from "../../core/api.js";
import { h, show } from "../../core/dom.js";
import { paced } from "../../core/pace.js";
import { cronAt, dueTime, intervals, normalCron, timeOfDay, weekdays } from "./times.js";

const previewPauseMilliseconds = 300;
const mondayFirst = [1, 2, 3, 4, 5, 6, 0];

/**
 * The fields that say when a schedule runs, and under them its next runs.
 * @param {string} cron
 * @param {string} timezone empty for the machine's
 */
export function whenFields(cron, timezone) {
  const repeat = select([["daily", "Every day"], ["weekly", "Some days"], ...intervals, ["cron", "By cron"]]);
  const time = input({ type: "time" });
  const days = mondayFirst.map((day) => ({ day, ...checkbox(String(weekdays[day])) }));
  const expression = input({ class: "mono" });
  const zones = [...new Set(["UTC", timezone, ...Intl.supportedValuesOf("timeZone")])].filter(Boolean);
  const zone = select([["", "That of the machine"], ...zones], timezone);
  const preview = h("div", { class: "hint next-runs", role: "status" });

  const timeField = field("At", time);
  const daysField = h(
    "fieldset",
    { class: "several" },
    h("legend", {}, "Days"),
    days.map(({ element }) => element),
  );
  const cronField = field("Cron expression", expression, "Minute, hour, day of month, month and weekday (0 is Sunday).");

  /** @param {string} wanted */
  function set(wanted) {
    const at = timeOfDay(wanted);
    const interval = intervals.find(([known]) => known === normalCron(wanted));
    repeat.value = interval?.[0] ?? (!at ? "cron" : at.days.length === weekdays.length ? "daily" : "weekly");
    time.value = at?.time ?? "04:00";
    for (const each of days) each.check(repeat.value === "weekly" && Boolean(at?.days.includes(each.day)));
    expression.value = wanted;
    changed();
  }

  function read() {
    if (repeat.value === "cron") return { cron: expression.value.trim(), timezone: zone.value };
    if (timeField.hidden) return { cron: repeat.value, timezone: zone.value };
    const chosen = days.filter(({ checked }) => daysField.hidden || checked()).map(({ day }) => day);
    if (!time.value) throw new Error("Choose a time.");
    if (chosen.length === 0) throw new Error("Choose at least one day.");
    return { cron: cronAt(time.value, chosen), timezone: zone.value };
  }

  const showNextRuns = paced(async () => {
    try {
      const { next } = await query("schedule.times", read());
      show(preview, h("strong", {}, "Next runs"), next.map(dueTime));
    } catch (error) {
      show(preview, messageOf(error));
    }
  }, previewPauseMilliseconds);

  function changed() {
    timeField.hidden = !["daily", "weekly"].includes(repeat.value);
    daysField.hidden = repeat.value !== "weekly";
    cronField.hidden = repeat.value !== "cron";
    showNextRuns();
  }

  const element = h(
    "div",
    { class: "form", oninput: changed, onchange: changed },
    h("div", { class: "side-by-side" }, field("Repeat", repeat), timeField),
    daysField,
    cronField,
    field("Time zone", zone),
    preview,
  );
  set(cron);
  return { element, read, set };
}
