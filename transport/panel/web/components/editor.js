/** @import { Language } from "./highlight.js" */
import { h, show, uniqueId } from "../core/dom.js";
import { highlight } from "./highlight.js";

/** In pixels, as in editor.css. */
const lineHeight = 20;

/**
 * A code editor: a transparent textarea, which brings undo, input methods and screen reader support,
 * over a coloured copy of the lines that are in view.
 * @param {{ label: string, text: string, language?: Language, readOnly?: boolean, onEdit?: () => void }} options
 */
export function editor({ label, text, language, readOnly, onEdit }) {
  const hintId = uniqueId();
  const area = h("textarea", {
    "aria-label": label,
    "aria-describedby": hintId,
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
    readonly: readOnly,
  });
  const numbers = h("div", { class: "numbers" });
  const colours = h("pre", { class: "colours" });
  const position = h("span", {});
  /** @type {Set<number>} */
  let marked = new Set();
  let starts = [0];

  function index() {
    starts = [0, ...[...area.value.matchAll(/\n/g)].map((lineEnd) => lineEnd.index + 1)];
    draw();
  }

  function draw() {
    const first = Math.max(0, Math.floor(area.scrollTop / lineHeight) - 1);
    const last = Math.min(starts.length, first + Math.ceil(area.clientHeight / lineHeight) + 2);
    const caretLine = starts.findLastIndex((start) => start <= area.selectionStart) + 1;
    const lines = Array.from({ length: last - first }, (_, offset) => first + offset + 1);
    show(
      numbers,
      lines.map((line) => h("div", { class: marked.has(line) ? "marked" : line === caretLine && "current" }, line)),
    );
    show(colours, highlight(area.value, language, starts[first] ?? 0, starts[last] ?? area.value.length));
    const top = first * lineHeight - area.scrollTop;
    numbers.style.translate = `0 ${top}px`;
    colours.style.translate = `${-area.scrollLeft}px ${top}px`;
    position.textContent = `Line ${caretLine} of ${starts.length}`;
  }

  area.value = text;
  area.setSelectionRange(0, 0);
  area.addEventListener("input", () => {
    index();
    onEdit?.();
  });
  for (const type of ["scroll", "selectionchange", "keyup", "pointerup"]) area.addEventListener(type, draw);
  if (!readOnly) indentByKeys(area);
  new ResizeObserver(draw).observe(area);
  index();

  const element = h(
    "div",
    { class: "editor" },
    h("div", { class: "gutter", "aria-hidden": "true" }, numbers),
    h("div", { class: "sheet" }, h("div", { "aria-hidden": "true" }, colours), area),
    h("footer", {}, position, h("span", { id: hintId }, readOnly ? "Read-only" : "Tab indents. Esc, then Tab, leaves.")),
  );

  return {
    element,
    text: () => area.value,
    focus: () => area.focus(),

    /** @param {string} replacement */
    setText(replacement) {
      const { selectionStart, scrollTop } = area;
      area.value = replacement;
      area.setSelectionRange(selectionStart, selectionStart);
      area.scrollTop = scrollTop;
      index();
    },

    /** @param {number[]} lines */
    mark(lines) {
      marked = new Set(lines);
      draw();
    },

    /** @param {number} line */
    goTo(line) {
      const start = starts[Math.min(line, starts.length) - 1] ?? 0;
      area.focus();
      area.setSelectionRange(start, start);
      area.scrollTo(0, line * lineHeight - area.clientHeight / 2);
      draw();
    },
  };
}

/** @param {HTMLTextAreaElement} area */
function indentByKeys(area) {
  /**
   * @param {Event} event
   * @param {string} text
   */
  function typeInstead(event, text) {
    event.preventDefault();
    // Unlike setting the value, this command can be undone.
    document.execCommand("insertText", false, text);
  }

  let leaving = false;
  area.addEventListener("keydown", (event) => {
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);
    if (plain && event.key === "Tab" && !leaving) typeInstead(event, indented(area));
    leaving = event.key === "Escape";
  });
  area.addEventListener("beforeinput", (event) => {
    if (event.inputType === "insertLineBreak") typeInstead(event, `\n${indentation(area)}`);
  });
}

/**
 * A tab, or the selected lines with one before each.
 * @param {HTMLTextAreaElement} area
 */
function indented(area) {
  if (area.selectionStart === area.selectionEnd) return "\t";
  area.selectionStart = lineStart(area);
  return area.value.slice(area.selectionStart, area.selectionEnd).replace(/^(?=.)/gm, "\t");
}

/** @param {HTMLTextAreaElement} area */
function indentation(area) {
  return /^[ \t]*/.exec(area.value.slice(lineStart(area), area.selectionStart))?.[0] ?? "";
}

/** @param {HTMLTextAreaElement} area */
function lineStart(area) {
  return area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;
}
