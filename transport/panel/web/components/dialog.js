/** @import { Child } from "../core/dom.js" */
import { succeeded } from "../core/api.js";
import { h, uniqueId } from "../core/dom.js";
import { namedServer } from "../core/navigation.js";
import { button } from "./button.js";
import { form } from "./form.js";
import { notice, output } from "./text.js";
import { toast } from "./toast.js";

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
 * The line that says which of several servers a dialog is about.
 * @param {string | false} [server] the current one unless given
 */
export function onServer(server) {
  const current = namedServer();
  return current && server !== false && h("div", { class: "where" }, "On the server ", h("strong", {}, server ?? current));
}

/**
 * Asks before an action. The dialog stays open while the action runs, and if it throws or returns `ok: false`.
 * @template T
 * @param {object} options
 * @param {string} options.title
 * @param {Child} options.body
 * @param {string} options.submit
 * @param {() => T | Promise<T>} options.action
 * @param {boolean} [options.danger]
 * @param {string | false} [options.server] which one it acts on, if not the current one; false for none
 * @returns {Promise<T | undefined>} undefined if the user declined
 */
export function ask({ title, body, submit, action, danger, server }) {
  return new Promise((resolve) => {
    /** @type {Promise<T> | undefined} */
    let running;
    let ended = false;
    const accept = async () => {
      running = Promise.resolve(action()).then(succeeded);
      await running.catch((error) => {
        running = undefined;
        throw error;
      });
      ended = true;
      dialog.close();
    };
    const cancel = button("Cancel", () => dialog.close());
    const dialog = openDialog(
      title,
      onServer(server),
      form({ fields: body, submit, tone: danger ? "danger" : "primary", action: accept, beside: cancel }),
    );
    // Closing the dialog does not stop an action that has begun, so its outcome must still reach the caller.
    dialog.addEventListener("close", () => {
      if (running && !ended) {
        const { expire } = toast(`“${submit}” was already sent, and cannot be cancelled. Its outcome will show here.`, "warn");
        running.then(expire, expire);
      }
      resolve(running);
    });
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
 * @param {{ signal: AbortSignal, server?: string | false }} view
 * @param {(confirmation: Confirmation) => Promise<Result>} send
 * @param {{ title: string, submit: string }} [wording]
 * @returns {Promise<Result | undefined>} undefined if the user declined, or has left the page
 */
export async function gated({ signal, server }, send, wording = { title: "Run this command?", submit: "Run it" }) {
  /** @type {Result | undefined} */
  let result = await send({});
  for (let again = false; result?.requiresConfirmation; again = true) {
    // Over another page, the question would seem to be about the server shown there.
    if (signal.aborted) return undefined;
    /** @type {Preview} */
    const { command, reason, shown } = result;
    /** @type {[PromiseSettledResult<Result>] | undefined} */
    const sent = await ask({
      server,
      ...wording,
      body: [
        again && notice("warn", "Nothing was run: it has changed since you were asked."),
        output(command),
        h("p", {}, reason),
      ],
      danger: true,
      // A failure goes to the caller too. Left in the dialog, Cancel would pass it off as never sent.
      action: () => Promise.allSettled([send({ confirm: true, shown })]),
    });
    if (sent?.[0].status === "rejected") throw sent[0].reason;
    result = sent?.[0].value;
  }
  return result;
}
