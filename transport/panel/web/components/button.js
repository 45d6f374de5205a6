/** @import { Child, Props } from "../core/dom.js" */
import { abandoned, hasCode, messageOf, succeeded } from "../core/api.js";
import { h } from "../core/dom.js";
import { namedServer } from "../core/navigation.js";
import { toast } from "./toast.js";

/**
 * A button that is busy while its action runs, and shows the action's failure: an error, or a result with `ok: false`.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Props} [props]
 */
export function button(label, action, props = {}) {
  /** @param {Event} event */
  function onclick(event) {
    const server = namedServer();
    return whileBusy(/** @type {Element} */ (event.currentTarget), action).catch((error) => {
      // By now the user may be looking at another server.
      if (!hasCode(error, abandoned)) toast((server === namedServer() ? "" : `On ${server}: `) + messageOf(error), "bad");
    });
  }
  return h("button", { type: "button", ...props, onclick }, label);
}

/**
 * A small button in a list, named after its row for those who cannot see the row.
 * @param {string} label
 * @param {string} subject
 * @param {() => unknown} action
 */
export function rowButton(label, subject, action) {
  return button(label, action, { class: "small", "aria-label": `${label} ${subject}`, "data-key": label });
}

/**
 * Ignores a second press, but does not disable the control, which would drop the focus.
 * @param {Element} control
 * @param {() => unknown} action
 */
export async function whileBusy(control, action) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    succeeded(await action());
  } finally {
    control.ariaBusy = null;
  }
}
