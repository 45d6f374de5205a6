/** @import { Child } from "../core/dom.js" */
import { h } from "../core/dom.js";

const keywords =
  "any bool break case char const continue default delete do else enum false float for forward function if int methodmap " +
  "native new null property public return sizeof static stock struct switch this true typedef typeset view_as void while";

/** Each named group is a CSS class. */
const grammars = {
  sourcepawn: new RegExp(
    [
      String.raw`(?<comment>//.*|/\*[\s\S]*?(?:\*/|(?![\s\S])))`,
      String.raw`(?<string>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*')`,
      String.raw`(?<keyword>#\w+|\b(?:${keywords.replaceAll(" ", "|")})\b)`,
      String.raw`(?<literal>\b\d[\w.]*)`,
    ].join("|"),
    "g",
  ),
  cfg: /(?<comment>\/\/.*)|(?<string>"[^"\n]*"?)|(?<keyword>^[ \t]*[\w+-]+)|(?<literal>(?<!\w)\d[\d.]*\b)/gm,
};

/** @typedef {keyof typeof grammars} Language */

/**
 * @param {string} path
 * @returns {Language | undefined}
 */
export function languageOf(path) {
  if (/\.(sp|inc)$/i.test(path)) return "sourcepawn";
  return /\.cfg$/i.test(path) ? "cfg" : undefined;
}

/**
 * Colours text from start to end. It reads from the top, since a comment may have begun there.
 * @param {string} text
 * @param {Language | undefined} language
 * @param {number} start
 * @param {number} end
 */
export function highlight(text, language, start, end) {
  /** @type {Child[]} */
  const parts = [];
  let done = start;
  for (const match of language ? text.matchAll(grammars[language]) : []) {
    if (match.index >= end) break;
    const [from, to] = [Math.max(match.index, start), Math.min(match.index + match[0].length, end)];
    if (to <= from) continue;
    const kind = Object.keys(match.groups ?? {}).find((group) => match.groups?.[group] !== undefined);
    parts.push(text.slice(done, from), h("span", { class: kind }, text.slice(from, to)));
    done = to;
  }
  return [...parts, text.slice(done, end)];
}
