/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Runs task at once, then no more than once a pause however often it is asked for. The last request is never dropped.
 * @param {() => unknown} task
 * @param {number} pause in milliseconds
 */
export function paced(task, pause) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await task();
        await sleep(pause);
      }
    } finally {
      running = false;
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
