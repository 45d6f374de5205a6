/** @import { View } from "../core/navigation.js" */
import { pageHeader } from "../components/layout.js";
import { empty } from "../components/text.js";
import { h } from "../core/dom.js";
import { browser } from "./files/browser.js";
import { fileEditor } from "./files/file-editor.js";
import { testResults } from "./files/tests.js";

/** @param {View} view */
export function filesPage(view) {
  const path = view.params.get("path");
  const folder = view.params.get("dir") ?? path?.replace(/[\\/]?[^\\/]*$/, "");
  const nothingOpen = () => h("div", { class: "card placeholder" }, empty("No file is open", "Choose one from the list."));
  return [
    pageHeader("Files", "Edit a plugin or a config, on the server or in a workspace, and apply it to the running game."),
    h(
      "div",
      { class: `workbench fill ${path ? "chosen" : ""}` },
      browser(view, folder || undefined, path),
      path ? fileEditor(view, path) : nothingOpen(),
      testResults(view),
    ),
  ];
}
