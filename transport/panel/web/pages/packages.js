/** @import { View } from "../core/navigation.js" */
import { pageHeader } from "../components/layout.js";
import { h } from "../core/dom.js";
import { onWrite } from "../core/live.js";
import { recentChanges } from "./packages/changes.js";
import { installedPackages } from "./packages/installed.js";
import { installer } from "./packages/installer.js";

/** @param {View} view */
export function packagesPage(view) {
  const changed = () => Promise.all([installed.reload(), changes.reload()]);
  /** @type {ReturnType<typeof installer>} */
  const desk = installer(view, changed);
  const installed = installedPackages(view, desk);
  const changes = recentChanges(view, desk);
  onWrite(view, () => [installed.refresh(), changes.refresh()]);
  return [
    pageHeader("Packages", "Install a plugin's release, and upgrade or remove it later. You see what it does first."),
    h("div", { class: "split packages" }, h("div", { class: "stack" }, desk.element, installed.element), changes.element),
  ];
}
