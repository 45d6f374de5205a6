/** @import { Child } from "../core/dom.js" */
import { h, uniqueId } from "../core/dom.js";
import { button } from "./button.js";
import { form } from "./form.js";
import { notice, output } from "./text.js";

/** @typedef {{ requiresConfirmation?: boolean, reason?: string, command?: string, shown?: string }} Preview */
/** @typedef {{ confirm?: true, shown?: string }} Confirmation */

/**
 * Opens a modal dialog, which removes itself when it closes.
 * @param {string} title
 * @param {Child[]} content
 */
export function openDialog(title, ...content) {
  const id = uniqueId();
  const dialog = h("dialog", { "aria-labelledby": id }, h("h2", { id }, title), content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before an action. The dialog stays open while the action runs, and if it fails.
 * @template T
 * @param {{ title: string, body: Child, submit: string, action: () => T | Promise<T>, danger?: boolean }} options
 * @returns {Promise<T | undefined>} undefined if the user declined
 */
export function ask({ title, body, submit, action, danger }) {
  return new Promise((resolve) => {
    /** @type {Promise<T> | undefined} */
    let running;
    const accept = async () => {
      running = Promise.resolve(action());
      await running.catch((error) => {
        running = undefined;
        throw error;
      });
      dialog.close();
    };
    const cancel = button("Cancel", () => dialog.close());
    const dialog = openDialog(
      title,
      form({ fields: body, submit, tone: danger ? "danger" : "primary", action: accept, beside: cancel }),
    );
    // Closing the dialog does not stop an action that has begun, so its outcome must still reach the caller.
    dialog.addEventListener("close", () => resolve(running));
  });
}

/**
 * Shows something to read, until the user is done with it.
 * @param {string} title
 * @param {Child[]} body
 */
export function tell(title, ...body) {
  const done = button("Done", () => dialog.close(), { class: "primary" });
  const dialog = openDialog(title, h("div", { class: "form" }, body, h("div", { class: "actions" }, done)));
}

/**
 * Makes a call that is behind the confirmation gate. If the gate holds it, this gives the reason and asks,
 * and asks again if what would run has changed meanwhile.
 * @template {Preview} Result
 * @param {{ signal: AbortSignal }} view
 * @param {(confirmation: Confirmation) => Promise<Result>} send
 * @returns {Promise<Result | undefined>} undefined if the user declined, or has left the page
 */
export async function gated({ signal }, send) {
  /** @type {Result | undefined} */
  let result = await send({});
  for (let again = false; result?.requiresConfirmation; again = true) {
    // Over another page, the question would seem to be about the server shown there.
    if (signal.aborted) return undefined;
    /** @type {Preview} */
    const { command, reason, shown } = result;
    result = await ask({
      title: "Run this command?",
      body: [
        again && notice("warn", "Nothing was run: it has changed since you were asked."),
        output(command),
        h("p", {}, reason),
      ],
      submit: "Run it",
      danger: true,
      action: () => send({ confirm: true, shown }),
    });
  }
  return result;
}
