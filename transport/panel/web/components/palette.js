import { h } from "../core/dom.js";
import { navigate } from "../core/navigation.js";
import { openDialog } from "./dialog.js";
import { input } from "./form.js";
import { suggestions } from "./suggestions.js";

/** @typedef {{ label: string, note: string, address: string }} Destination */

/**
 * Goes anywhere by a few typed letters.
 * @param {Destination[]} destinations
 */
export function openPalette(destinations) {
  const box = input({ "aria-label": "Page, server or procedure", placeholder: "Page, server or procedure" });
  const nothing = h("p", { class: "hint", role: "status" });
  /** @param {Destination} destination */
  const go = ({ address }) => navigate(address);
  const list = suggestions(box, go);

  function filter() {
    const wanted = box.value.trim().toLowerCase();
    list.offer(destinations.filter(({ label }) => label.toLowerCase().includes(wanted)));
    list.move(1);
    nothing.textContent = list.count() > 0 ? "" : "Nothing has that name.";
  }

  box.addEventListener("input", filter);
  box.addEventListener("keydown", (event) => {
    const chosen = list.active();
    if (event.key === "ArrowDown") list.move(1);
    else if (event.key === "ArrowUp") list.move(-1);
    else if (event.key === "Enter" && chosen) go(chosen);
    else return;
    event.preventDefault();
  });
  openDialog("Go to", box, list.element, nothing).classList.add("palette");
  filter();
}
