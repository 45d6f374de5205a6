/** @import { Child } from "../core/dom.js" */
import { h } from "../core/dom.js";
import { field, input } from "./form.js";
import { icon } from "./icon.js";

/**
 * The frame of the pages that come before sign-in.
 * @param {string} title
 * @param {Child[]} content
 */
export function entrance(title, ...content) {
  return h(
    "div",
    { class: "entrance" },
    h("p", { class: "brand" }, icon("mark"), "sourcemod-mcp"),
    h("div", { class: "card" }, h("h1", {}, title), content),
  );
}

/** A new password, typed twice. */
export function newPassword() {
  const props = { type: "password", autocomplete: "new-password", required: true };
  const first = input({ ...props, minlength: 10 });
  const second = input(props);
  const compare = () => second.setCustomValidity(first.value === second.value ? "" : "The two passwords differ.");
  first.addEventListener("input", compare);
  second.addEventListener("input", compare);
  return {
    fields: [field("New password", first, "At least 10 characters."), field("New password again", second)],
    value: () => first.value,
  };
}
