/**
 * @template T
 * @typedef {object} Topic
 * @property {(value: T) => void} publish
 * @property {(listener: (value: T) => unknown, until?: AbortSignal) => void} listen
 */

/**
 * @template T
 * @returns {Topic<T>}
 */
export function topic() {
  /** @type {Set<(value: T) => unknown>} */
  const listeners = new Set();
  return {
    publish: (value) => [...listeners].forEach((listener) => listener(value)),
    listen(listener, until) {
      if (until?.aborted) return;
      listeners.add(listener);
      until?.addEventListener("abort", () => listeners.delete(listener));
    },
  };
}
