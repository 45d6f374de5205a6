/** What can be done about a suspect. Both work while the game is down, which is how a crash loop is ended. */

/** @import { Evidence } from "./evidence.js" */
import { rowButton } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { output } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { mutate, succeeded } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { baseName } from "../../core/format.js";

/**
 * @param {string} server
 * @param {NonNullable<Evidence["changes"]>[number]} change
 * @param {() => unknown} done
 */
export function undoButton(server, { undoId, paths, canUndo }, done) {
  if (!canUndo) return h("span", { class: "hint" }, "Changed again or undone since");
  const names = paths.map(baseName).join(", ");
  return rowButton("Undo", `the change to ${names}`, () =>
    ask({
      title: "Undo this change?",
      body: [
        output(paths.join("\n")),
        h("p", {}, "Only the files go back. A game that is running takes them up at its next map change."),
      ],
      submit: "Undo",
      async action() {
        await mutate("history.undo", { server, id: undoId });
        toast(`Undid the change to ${names}`);
        done();
      },
    }),
  );
}

/**
 * @param {string} server
 * @param {string} name
 * @param {() => unknown} done
 */
export function turnOffButton(server, name, done) {
  if (baseName(name) === "mcp_bridge.smx") return undefined;
  return rowButton("Turn off", name, () =>
    ask({
      title: `Turn off ${name}?`,
      body: h("p", {}, "Its file moves to plugins/disabled, so the game starts without it. Plugins can turn it on again."),
      submit: "Turn off",
      danger: true,
      async action() {
        const change = await mutate("unload_plugin", { server, name, disable: true });
        if (!change.movedTo) succeeded(change);
        toast(change.ok ? `Turned off ${name}` : `${name} is off from the next start or map change`);
        done();
      },
    }),
  );
}
