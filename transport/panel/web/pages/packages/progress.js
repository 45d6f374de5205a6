/** @import { Output } from "#router" */
import { query } from "../../core/api.js";
import { h, uniqueId } from "../../core/dom.js";
import { every, paced } from "../../core/pace.js";

const pollSeconds = 0.5;

export function progressBar() {
  const id = uniqueId();
  const bar = h("progress", { "aria-labelledby": id });
  const step = h("p", { id, class: "hint step" }, "starting");
  return {
    element: h("div", { class: "progress" }, bar, step),

    /** @param {Output<"packages.progress">} progress */
    set({ done, total, message }) {
      if (total) bar.value = done / total;
      else bar.removeAttribute("value");
      if (message) step.textContent = message;
    },
  };
}

/**
 * Makes a call, and shows how far it has come.
 * @template Result
 * @param {string} server
 * @param {ReturnType<typeof progressBar>} bar
 * @param {(ticket: string) => Promise<Result>} call
 */
export function withProgress(server, bar, call) {
  const ticket = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const running = new AbortController();
  // If this fails, so does the call, which says why.
  const look = () => query("packages.progress", { server, ticket }).then(bar.set, () => {});
  const lookIfShown = paced(() => bar.element.isConnected && look(), 0);
  every(pollSeconds, lookIfShown, running.signal);
  return call(ticket).finally(() => running.abort());
}
