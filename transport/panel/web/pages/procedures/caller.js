/** @import { Output } from "#router" */
/** @import { Preview } from "../../components/dialog.js" */
/** @import { View } from "../../core/navigation.js" */
/** @import { Schema } from "./schema-fields.js" */
import { button } from "../../components/button.js";
import { copyable } from "../../components/copy.js";
import { gated } from "../../components/dialog.js";
import { form } from "../../components/form.js";
import { badge, notice, output } from "../../components/text.js";
import { ApiError, call, failureOf, subscribe } from "../../core/api.js";
import { h, show } from "../../core/dom.js";
import { onShortcut } from "../../core/shortcut.js";
import { schemaFields } from "./schema-fields.js";

const mostUpdates = 100;

/**
 * @param {View} view
 * @param {Output<"procedures.list">["procedures"][number]} procedure
 */
export function caller({ server, signal }, { path, kind, description, tool, inputSchema, outputSchema }) {
  const { fields, read } = schemaFields(/** @type {Schema} */ (inputSchema), { server });
  const answer = h("div", { class: "stack", role: "status" });
  let stop = () => {};
  signal.addEventListener("abort", () => stop());

  async function callOnce() {
    const values = read();
    show(answer);
    const reply = await gated({ signal, server: String(values.server ?? server) }, async (confirmation) => {
      const value = await call(kind === "query" ? "query" : "mutation", path, { ...values, ...confirmation }).catch(quoteRefusal);
      const { requiresConfirmation, reason, command, shown } = /** @type {Preview} */ (value ?? {});
      return { requiresConfirmation, reason, command, shown, value };
    });
    if (!reply) return;
    const failure = failureOf(reply.value);
    show(
      answer,
      failure && notice("bad", failure),
      copyable("Result", typeof reply.value === "string" ? reply.value : pretty(reply.value)),
    );
    answer.scrollIntoView({ block: "nearest" });
  }

  /**
   * The form shows a refusal in a person's words. Here the arguments are the user's own to set, so the rest is of use too.
   * @param {unknown} error
   * @returns {never}
   */
  function quoteRefusal(error) {
    if (error instanceof ApiError && error.original !== error.message) {
      show(answer, h("details", {}, h("summary", { class: "hint" }, "What an agent is told"), output(error.original)));
    }
    throw error;
  }

  function listen() {
    const values = read();
    const state = h("div", {});
    const updates = h("div", { class: "stack" });
    stop();
    show(answer, state, updates);
    const close = subscribe(path, values, {
      opened: () =>
        show(
          state,
          notice(
            "good",
            h("span", {}, "Listening."),
            button("Stop", () => stop(), { class: "small" }),
          ),
        ),
      data: (update) => show(updates, output(pretty(update)), [...updates.children].slice(0, mostUpdates - 1)),
      ended: (error) => show(state, error ? notice("bad", error.message) : notice("plain", "The stream has ended.")),
    });
    stop = () => {
      close();
      show(state, notice("plain", "Stopped."));
    };
  }

  const streams = kind === "subscription";
  const request = form({ fields, submit: streams ? "Listen" : "Call", action: streams ? listen : callOnce });
  onShortcut("enter", () => request.requestSubmit(), signal);
  return h(
    "section",
    { class: "card scrolling", "aria-label": path },
    h(
      "header",
      {},
      h("h2", { class: "mono" }, path),
      h("div", { class: "actions" }, badge(kind === "mutation" ? "warn" : "plain", kind), tool && badge("plain", "MCP tool")),
    ),
    h(
      "div",
      { class: "stack caller" },
      h("div", { class: "stack" }, description && h("p", { class: "muted" }, description), request),
      h(
        "div",
        { class: "stack" },
        answer,
        h("details", {}, h("summary", { class: "hint" }, "Schema of the result"), output(pretty(outputSchema))),
      ),
    ),
  );
}

/** @param {unknown} value */
function pretty(value) {
  return JSON.stringify(value ?? null, null, 2);
}
