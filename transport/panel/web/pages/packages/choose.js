/** @import { Child } from "../../core/dom.js" */
import { toast } from "../../components/toast.js";
import { messageOf } from "../../core/api.js";
import { h } from "../../core/dom.js";

/** @typedef {(file: File, name?: string) => Promise<void>} Take */

/** @param {unknown} error */
const complain = (error) => toast(messageOf(error), "bad");

/**
 * The browser's own dialog for choosing a file.
 * @param {Take} take
 */
export function fileChooser(take) {
  const element = h("input", { type: "file", hidden: true, accept: ".zip,.gz,.tgz,.smx" });
  /** @type {string | undefined} */
  let upgraded;
  element.addEventListener("change", () => {
    const [file] = element.files ?? [];
    element.value = ""; // or choosing the same file again would be no change
    if (file) take(file, upgraded).catch(complain);
  });
  return {
    element,
    /** @param {string} [name] of the package to upgrade */
    open(name) {
      upgraded = name;
      element.click();
    },
  };
}

/**
 * @param {Take} take
 * @param {Child} buttons
 */
export function dropZone(take, buttons) {
  const zone = h(
    "section",
    { class: "drop-zone", "aria-label": "Add a package" },
    h(
      "div",
      {},
      h("strong", {}, "Drop a release here"),
      h("p", { class: "hint" }, "A .zip, .tar.gz or .smx file, of up to 1 GB"),
    ),
    h("div", { class: "actions" }, buttons),
  );
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const [file, another] = event.dataTransfer?.files ?? [];
    if (file && !another) take(file).catch(complain);
    else complain("Drop one file at a time.");
  });
  return zone;
}
