/** @import { Child } from "../core/dom.js" */
import { h } from "../core/dom.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child} cell
 * @property {string} [className] grow takes the spare width, number aligns right, and wide-only goes on a phone
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => string | number} keyOf
 * @param {(Column<Row> | false)[]} wanted
 */
export function table(rows, keyOf, wanted) {
  const columns = wanted.filter((column) => column !== false);
  const titles = columns.map(({ title, className }) => h("th", { scope: "col", class: className }, h("span", {}, title)));
  /** @param {Row} row */
  const cells = (row) => columns.map(({ cell, className }) => h("td", { class: className }, cell(row)));
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, titles)),
    h(
      "tbody",
      {},
      rows.map((row) => h("tr", { "data-key": keyOf(row) }, cells(row))),
    ),
  );
}

/**
 * @template Row
 * @param {(row: Row) => Child} buttons
 * @returns {Column<Row>}
 */
export function actionsColumn(buttons) {
  return { title: "Actions", className: "row-actions", cell: (row) => h("div", { class: "actions" }, buttons(row)) };
}
