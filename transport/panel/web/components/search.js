import { h } from "../core/dom.js";
import { field, input } from "./form.js";

/** Longer than the time between two keys, so that a word costs one search. */
const settleMilliseconds = 300;

/**
 * A box that searches as the user types, and at once on Enter.
 * @param {{ label: string, placeholder: string, value: string, signal: AbortSignal }} options
 * @param {(text: string) => unknown} search called when the text has changed
 */
export function searchBox({ label, placeholder, value, signal }, search) {
  const box = input({ type: "search", placeholder, value, maxlength: 200 });
  let sought = value;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  function settle() {
    clearTimeout(timer);
    if (signal.aborted || box.value.trim() === sought) return;
    search((sought = box.value.trim()));
  }

  box.addEventListener("change", settle);
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(settle, settleMilliseconds);
  });
  return h("div", { role: "search", class: "search" }, field(label, box));
}
