/** @import { View } from "../core/navigation.js" */
import { pageHeader } from "../components/layout.js";
import { picker } from "../components/picker.js";
import { empty } from "../components/text.js";
import { h } from "../core/dom.js";
import { href } from "../core/navigation.js";
import { session } from "../core/session.js";
import { caller } from "./procedures/caller.js";

/** @type {Record<string, string>} */
const verbs = { query: "reads", mutation: "writes", subscription: "streams" };

/** @param {View} view */
export function proceduresPage(view) {
  const wanted = view.params.get("path");
  const chosen = session.procedures.find(({ path }) => path === wanted);
  const list = picker("Filter procedures");
  list.offer(
    session.procedures.map(({ path, kind }) => ({
      label: path,
      note: verbs[kind],
      address: href("/procedures", { path }),
      current: path === wanted,
    })),
  );
  const none = wanted
    ? empty(`Your role has no procedure named ${wanted}`)
    : empty("Choose a procedure", "Its form is built from its schema.");
  return [
    pageHeader("Procedures", "Everything that your role may call, as agents and this panel call it."),
    h(
      "div",
      { class: `workbench fill ${wanted ? "chosen" : ""}` },
      h("nav", { class: "card chooser", "aria-label": "Procedures" }, list.element),
      chosen ? caller(view, chosen) : h("div", { class: "card placeholder" }, none),
    ),
  ];
}
