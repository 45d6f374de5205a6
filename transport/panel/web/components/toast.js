import { h } from "../core/dom.js";
import { icon } from "./icon.js";

const lifetimeMilliseconds = 4000;
const mostShown = 4;

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * Says how an action ended. A failure or a warning stays until it is dismissed.
 * @param {import("../core/dom.js").Child} text
 * @param {"good" | "warn" | "bad"} [tone]
 */
export function toast(text, tone = "good") {
  function dismiss() {
    element.remove();
  }
  const element = h(
    "div",
    { class: `toast ${tone}` },
    h("span", {}, text),
    h("button", { class: "quiet", type: "button", "aria-label": "Dismiss", onclick: dismiss }, icon("close")),
  );
  toasts.append(element);
  if (toasts.childElementCount > mostShown) toasts.firstElementChild?.remove();
  if (tone === "good") setTimeout(dismiss, lifetimeMilliseconds);
  return { expire: () => setTimeout(dismiss, lifetimeMilliseconds) };
}
