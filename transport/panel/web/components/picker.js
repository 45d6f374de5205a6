/** @import { Child } from "../core/dom.js" */
import { h, patch } from "../core/dom.js";
import { input } from "./form.js";
import { empty } from "./text.js";

/** @typedef {{ label: string, address: string, symbol?: Child, note?: string, current?: boolean }} Item */

/**
 * A list of links with a filter above it. Enter in the filter opens the first match.
 * @param {string} label
 */
export function picker(label) {
  const filter = input({ type: "search", "aria-label": label, placeholder: label, class: "small", oninput: draw });
  const list = h("div", { class: "choices" });
  /** @type {Item[]} */
  let items = [];

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const shown = items.filter((item) => item.label.toLowerCase().includes(wanted));
    patch(list, shown.length > 0 ? shown.map(link) : empty(wanted ? "Nothing matches" : "Nothing here"));
  }

  function revealCurrent() {
    const current = list.querySelector("[aria-current]");
    if (current instanceof HTMLElement) list.scrollTop = current.offsetTop - list.clientHeight / 2;
  }

  filter.addEventListener("keydown", (event) => event.key === "Enter" && list.querySelector("a")?.click());
  return {
    element: h("div", { class: "picker" }, filter, list),

    /** @param {Item[]} offered */
    offer(offered) {
      if (items.length === 0) requestAnimationFrame(revealCurrent);
      items = offered;
      draw();
    },
  };
}

/** @param {Item} item */
function link({ label, address, symbol, note, current }) {
  return h(
    "a",
    { href: address, "data-key": label, "aria-current": current && "true" },
    symbol,
    h("span", { class: "mono" }, label),
    note && h("span", { class: "hint" }, note),
  );
}
