import { button } from "../../components/button.js";
import { select } from "../../components/form.js";
import { notice } from "../../components/text.js";
import { h, uniqueId } from "../../core/dom.js";

/** @type {[name: string, label: string][]} */
const encodings = [
  ["windows-1252", "Western (windows-1252)"],
  ["windows-1250", "Central European (windows-1250)"],
  ["windows-1251", "Cyrillic (windows-1251)"],
  ["windows-1253", "Greek (windows-1253)"],
  ["windows-1254", "Turkish (windows-1254)"],
  ["windows-1255", "Hebrew (windows-1255)"],
  ["windows-1256", "Arabic (windows-1256)"],
  ["windows-1257", "Baltic (windows-1257)"],
  ["windows-1258", "Vietnamese (windows-1258)"],
  ["windows-874", "Thai (windows-874)"],
  ["gbk", "Simplified Chinese (GBK)"],
  ["big5", "Traditional Chinese (Big5)"],
  ["shift_jis", "Japanese (Shift_JIS)"],
  ["euc-kr", "Korean (EUC-KR)"],
  ["utf-8", "UTF-8"],
];

/**
 * Says that a file is not UTF-8, and offers to read it in another encoding. There is no notice for any other file.
 * @param {string} encoding the one that it was read in
 * @param {string | false | 0 | undefined} unread the place that has bytes which that encoding lacks
 * @param {(encoding: string) => Promise<unknown>} reopen
 * @param {boolean} readOnly
 */
export function encodingNotice(encoding, unread, reopen, readOnly) {
  const isDefault = encoding === "utf-8";
  if (isDefault && !unread) return undefined;
  if (encoding.startsWith("utf-16")) {
    return notice("warn", "This file is read and saved as UTF-16, which neither the game nor the compiler reads.");
  }
  const id = uniqueId();
  const choice = select(encodings, isDefault ? undefined : encoding, { id, "aria-label": "Encoding" });
  // A redraw keeps the select that is on the page and gives it this id, so choice may never be shown.
  const chosen = () => /** @type {HTMLSelectElement} */ (document.getElementById(id)).value;
  const text = unread
    ? `${unread} holds bytes that are not ${encoding.toUpperCase()}, shown as \uFFFD. Choose the file's encoding to see them.`
    : `This file is read ${readOnly ? "" : "and saved "}as ${encoding}.`;
  const reopener = button("Reopen", () => reopen(chosen()), { class: "small" });
  return notice(unread ? "warn" : "plain", h("span", {}, text), h("div", { class: "actions" }, choice, reopener));
}
