import { h } from "../../core/dom.js";

/** By cron's numbers, which start at Sunday. */
export const weekdays = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** @type {[cron: string, words: string][]} */
export const intervals = [
  ["* * * * *", "Every minute"],
  ...[5, 10, 15, 20, 30].map((n) => /** @type {[string, string]} */ ([`*/${n} * * * *`, `Every ${n} minutes`])),
  ["0 * * * *", "Every hour"],
  ...[2, 3, 4, 6, 12].map((n) => /** @type {[string, string]} */ ([`0 */${n} * * *`, `Every ${n} hours`])),
];

/** @type {Record<string, string>} */
const shorthands = { "@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0" };

/** @param {string} cron */
export function normalCron(cron) {
  return shorthands[cron] ?? cron.split(/\s+/).join(" ");
}

/**
 * Reads a cron expression that names one time of day, on all weekdays or on some.
 * @param {string} cron
 * @returns {{ time: string, days: number[] } | undefined}
 */
export function timeOfDay(cron) {
  const [, minute, hour, listed] = /^(\d\d?) (\d\d?) \* \* (\*|\d(?:-\d)?(?:,\d(?:-\d)?)*)$/.exec(normalCron(cron)) ?? [];
  if (!minute || !hour || !listed) return undefined;
  const ranges = (listed === "*" ? "0-6" : listed).split(",").map((range) => range.split("-").map(Number));
  /** @param {number} day */
  const isListed = (day) => ranges.some(([from = 0, to = from]) => from <= day && day <= to);
  // Sunday is both 0 and 7.
  const days = [...weekdays.keys()].filter((day) => isListed(day) || isListed(day + weekdays.length));
  return { time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`, days };
}

/**
 * @param {string} time as HH:MM
 * @param {number[]} days
 */
export function cronAt(time, days) {
  const [hour, minute] = time.split(":").map(Number);
  return `${minute} ${hour} * * ${days.length === weekdays.length ? "*" : days.toSorted().join(",")}`;
}

/** @param {string} cron */
export function cronInWords(cron) {
  const interval = intervals.find(([known]) => known === normalCron(cron));
  if (interval) return interval[1];
  const { time, days } = timeOfDay(cron) ?? {};
  if (!days) return ["At the cron times ", h("span", { class: "mono" }, cron)];
  const names = days.length === weekdays.length ? ["day"] : days.map((day) => String(weekdays[day]));
  return `Every ${new Intl.ListFormat("en").format(names)} at ${time}`;
}

/**
 * A time on the reader's own clock, which need not be the schedule's.
 * @param {string} at
 */
export function dueTime(at) {
  const date = new Date(at);
  const text = date.toLocaleString(undefined, {
    weekday: "short",
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    timeZoneName: "short",
  });
  return h("time", { datetime: at }, text);
}
