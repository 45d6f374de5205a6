import { h } from "../core/dom.js";
import { button } from "./button.js";

/**
 * Text that is meant for the clipboard.
 * @param {string} label
 * @param {string} text
 */
export function copyable(label, text) {
  const content = h("pre", { class: "output" }, text);
  const copy = async () => {
    getSelection()?.selectAllChildren(content);
    // navigator.clipboard is missing on plain HTTP, which is how a panel on a LAN is reached.
    control.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  const control = button("Copy", copy, { class: "small", "aria-label": `Copy: ${label}`, "aria-live": "polite" });
  return h("figure", { class: "copyable" }, h("figcaption", {}, label, control), content);
}
