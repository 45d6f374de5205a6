const timeOfDay = {
  second: new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" }),
  minute: new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" }),
};
const dayAndTime = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/**
 * As much of a time as tells it apart: no date today, and no time of day in another year.
 * @param {string} time
 * @param {"second" | "minute"} [precision]
 */
export function moment(time, precision = "second") {
  const [date, now] = [new Date(time), new Date()];
  if (date.toDateString() === now.toDateString()) return timeOfDay[precision].format(date);
  return (date.getFullYear() === now.getFullYear() ? dayAndTime : day).format(date);
}

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** @param {number} count */
export function bytes(count) {
  if (count < 1024) return `${count} B`;
  return count < 1024 ** 2 ? `${(count / 1024).toFixed(1)} KB` : `${(count / 1024 ** 2).toFixed(1)} MB`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The last part of a path from any operating system.
 * @param {string} path
 */
export function baseName(path) {
  return path.split(/[\\/]/).at(-1) ?? path;
}

/** The key that shortcuts are held with. */
export const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
