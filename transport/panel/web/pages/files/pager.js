/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
import { button } from "../../components/button.js";
import { resource } from "../../components/resource.js";
import { badge } from "../../components/text.js";
import { query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { baseName, bytes } from "../../core/format.js";
import { encodingNotice } from "./encoding.js";

/**
 * Shows a log, or a file too large to edit, a page at a time and from its end.
 * @param {View} view
 * @param {string} path
 */
export function pager(view, path) {
  const name = baseName(path);
  /** @type {{ from?: number, before?: number }} */
  let place = {};
  let encoding = "utf-8";
  let turned = true;

  /**
   * @param {typeof place} to
   * @returns {Promise<void>}
   */
  function turn(to) {
    [place, turned] = [to, true];
    return reload();
  }

  /**
   * @param {string} chosen
   * @returns {Promise<void>}
   */
  function reopen(chosen) {
    encoding = chosen;
    return reload();
  }

  /**
   * @param {string} label
   * @param {typeof place} to
   * @param {boolean} possible
   */
  function turner(label, to, possible) {
    return button(label, () => turn(to), { class: "small", disabled: !possible });
  }

  /** @param {Output<"files.page">} page */
  function render({ text, start, end, size, unread }) {
    // Reading goes on from the edge at which the last page was left.
    const edge = place.from === undefined ? 1 : 0;
    if (turned) requestAnimationFrame(() => scrollPage(element, edge));
    turned = false;
    // A log grows, and reading it again must not move the lines that are in view.
    if (place.from === undefined) place = { before: end };
    return [
      h(
        "header",
        {},
        h("h2", { class: "mono", title: path }, name, badge("plain", "read-only")),
        h(
          "div",
          { class: "actions" },
          turner("Start", { from: 0 }, start > 0),
          turner("Older", { before: start }, start > 0),
          turner("Newer", { from: end }, end < size),
          turner("Latest", {}, true),
        ),
      ),
      h("div", { class: "warning" }, encodingNotice(encoding, unread && "This page", reopen, true)),
      h("pre", { class: "page", tabindex: 0, role: "region", "aria-label": `Text of ${name}` }, text),
      h("footer", { class: "hint", role: "status" }, position(start, end, size)),
    ];
  }

  const { element, reload } = resource(view, {
    load: () => query("files.page", { server: view.server, path, encoding, ...place }),
    render,
  });
  return element;
}

/**
 * @param {number} start
 * @param {number} end
 * @param {number} size
 */
function position(start, end, size) {
  if (size === 0) return "The file is empty.";
  if (start === 0) return end === size ? `The whole file, ${bytes(size)}` : `The first ${bytes(end)} of ${bytes(size)}`;
  return end === size ? `The last ${bytes(end - start)} of ${bytes(size)}` : `${bytes(start)} to ${bytes(end)} of ${bytes(size)}`;
}

/**
 * @param {Element} parent
 * @param {number} share 0 for the top, 1 for the bottom
 */
function scrollPage(parent, share) {
  const page = parent.querySelector(".page");
  page?.scrollTo(0, share * page.scrollHeight);
}
