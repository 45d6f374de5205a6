import { duration } from "../../core/format.js";

/**
 * With as many decimals as matter at its size.
 * @param {number} ms
 */
export function milliseconds(ms) {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return `${ms.toFixed(ms < 1 ? 2 : ms < 100 ? 1 : 0)} ms`;
}

/** @param {number} seconds */
export function span(seconds) {
  return seconds < 120 ? `${seconds} s` : duration(seconds);
}
