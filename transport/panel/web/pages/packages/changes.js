/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
/** @import { installer } from "./installer.js" */
import { rowButton } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { badge, empty, time } from "../../components/text.js";
import { mutate, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { outcomeOf } from "./outcome.js";

/** @typedef {Output<"packages.changes">["changes"][number]} Change */

/**
 * @param {View} view
 * @param {ReturnType<typeof installer>} desk
 */
export function recentChanges(view, desk) {
  const { server } = view;
  const list = resource(view, {
    load: () => query("packages.changes", { server }),
    render: ({ changes }) =>
      changes.length === 0
        ? empty("Nothing yet", "Installs, upgrades and removals appear here, and can be undone.")
        : h("ul", { class: "rows" }, changes.map(row)),
  });

  /**
   * @param {Change} change
   * @param {number} index
   * @param {Change[]} all
   */
  function row(change, index, all) {
    const { id, at, who, canUndo, undoes } = change;
    const undone = !canUndo && all.slice(0, index).some((later) => later.undoes === id);
    return h(
      "li",
      { "data-key": id },
      h("div", {}, describe(change), h("p", { class: "hint" }, time(at), ` · ${who}`, undoes ? " · an undo" : "")),
      canUndo
        ? rowButton("Undo", describe(change), () => undo(change))
        : undone
          ? badge("plain", "Undone")
          : h("span", { class: "hint" }, "Changed since"),
    );
  }

  /** @param {Change} change */
  async function undo(change) {
    const { id, name, before } = change;
    const result = before ? `${versioned(name, before)} is back` : `${name} is gone`;
    const answer = await ask({
      title: "Undo this change?",
      body: [
        h("p", {}, h("strong", {}, describe(change))),
        h("p", {}, `Afterwards ${result}, in the files and in the running game.`),
      ],
      submit: "Undo",
      danger: true,
      action: async () => ({ undone: await mutate("packages.undo", { server, id }) }),
    });
    if (answer) await desk.report(outcomeOf(answer.undone, `${result}.`, "The files are back, but a plugin is not"));
  }

  return { ...list, element: card({ title: "Recent changes" }, list.element) };
}

/**
 * @param {string} name
 * @param {Change["before"]} origin
 */
function versioned(name, origin) {
  return origin?.version ? `${name} ${origin.version}` : name;
}

/** @param {Change} change */
function describe({ name, before, after }) {
  if (!after) return `Removed ${versioned(name, before)}`;
  if (!before) return `Installed ${versioned(name, after)}`;
  return `Replaced ${versioned(name, before)}${after.version ? ` with ${after.version}` : ""}`;
}
