/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Runs task at once, then no more than once a pause however often it is asked for. The last request is never dropped.
 * @param {() => unknown} task
 * @param {number} pause in milliseconds
 * @param {number} [longestPause] while requests keep coming, the pause doubles up to this
 */
export function paced(task, pause, longestPause = pause) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      for (let wait = pause; wanted; wait = Math.min(2 * wait, longestPause)) {
        wanted = false;
        await task();
        await sleep(wait);
      }
    } finally {
      running = false;
    }
  };
}

/**
 * Makes a line in which each task waits for the one before it, however that one ends.
 * @returns {<T>(task: () => Promise<T>) => Promise<T>}
 */
export function queue() {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  return (task) => (last = last.then(task, task));
}

/**
 * Makes a road on which only so many tasks run at once. The rest wait their turn.
 * @param {number} lanes
 * @returns {<T>(task: () => Promise<T>) => Promise<T>}
 */
export function limited(lanes) {
  /** @type {((value?: unknown) => void)[]} */
  const waiting = [];
  let free = lanes;
  return async (task) => {
    if (free > 0) free--;
    else await new Promise((resolve) => waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}

/**
 * Repeats task while the tab is visible.
 * @param {number} seconds
 * @param {() => unknown} task
 * @param {AbortSignal} until
 */
export function every(seconds, task, until) {
  if (until.aborted) return;
  const timer = setInterval(() => document.hidden || task(), seconds * 1000);
  until.addEventListener("abort", () => clearInterval(timer));
}
