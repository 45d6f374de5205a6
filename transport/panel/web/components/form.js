/** @import { Child, Props } from "../core/dom.js" */
import { messageOf } from "../core/api.js";
import { h, show, uniqueId } from "../core/dom.js";
import { whileBusy } from "./button.js";
import { notice } from "./text.js";

/**
 * @param {Child} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  control.id = uniqueId();
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("p", { class: "hint", id: `${control.id}-hint` }, hint),
  );
}

/** @param {Props} [props] */
export function input(props = {}) {
  return h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...props });
}

const mostRows = 12;

/**
 * A box for code that grows with its lines. A one-line input would join the lines that are pasted into it.
 * @param {Props} [props] rows is its least height
 */
export function textBox({ rows = 1, ...props } = {}) {
  const box = h("textarea", {
    rows,
    "data-least-rows": rows,
    class: "mono",
    spellcheck: "false",
    autocapitalize: "off",
    ...props,
  });
  box.addEventListener("input", () => fitToLines(box));
  return box;
}

/** @param {HTMLTextAreaElement} box */
export function fitToLines(box) {
  box.rows = Math.min(Math.max(box.value.split("\n").length, Number(box.dataset.leastRows)), mostRows);
}

/**
 * Makes Enter send a text box's form. Shift+Enter still adds a line.
 * @param {HTMLTextAreaElement} box
 * @param {() => boolean} [applies]
 */
export function submitOnEnter(box, applies = () => true) {
  let shifted = false;
  box.addEventListener("keydown", ({ shiftKey }) => (shifted = shiftKey));
  // Not every phone's keyboard names its keys, and the Enter that ends a composed word adds no line.
  box.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak" || shifted || !applies()) return;
    event.preventDefault();
    box.form?.requestSubmit();
  });
}

/**
 * @param {readonly (string | readonly [value: string, label: string])[]} options
 * @param {string} [chosen]
 * @param {Props} [props]
 */
export function select(options, chosen, props = {}) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return h(
    "select",
    props,
    pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/** @param {string} label */
export function checkbox(label) {
  const box = h("input", { type: "checkbox" });
  /** @param {boolean} wanted */
  const check = (wanted) => (box.checked = wanted);
  return { element: h("label", { class: "checkbox" }, box, label), checked: () => box.checked, check };
}

/**
 * The value of the control that an event came from.
 * @param {Event} event
 */
export function valueOf(event) {
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (event.target).value;
}

/**
 * A form that keeps what was typed and shows the reason when its action fails.
 * @param {{ fields: Child, submit: string, action: () => unknown, tone?: "primary" | "danger" | "", beside?: Child }} options
 */
export function form({ fields, submit, action, tone = "primary", beside }) {
  const failure = h("div", { class: "failure", role: "alert" });
  const submitter = h("button", { class: tone }, submit);
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    show(failure);
    whileBusy(submitter, action).catch((error) => show(failure, notice("bad", messageOf(error))));
  };
  return h("form", { class: "form", onsubmit }, fields, failure, h("div", { class: "actions" }, beside, submitter));
}
