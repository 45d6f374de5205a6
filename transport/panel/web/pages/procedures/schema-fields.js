import { field, input, select, submitOnEnter, textBox } from "../../components/form.js";
import { messageOf } from "../../core/api.js";
import { h } from "../../core/dom.js";

/**
 * The part of JSON Schema that decides how a value is entered.
 * @typedef {object} Schema
 * @property {string} [type]
 * @property {string} [description]
 * @property {unknown} [default]
 * @property {unknown[]} [enum]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {number} [maxLength]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 */

/** @typedef {{ control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, parse: (text: string) => unknown, format?: string }} Entry */

const longestPath = 4096;

/**
 * A field for each property of an input. One that is left empty is left out.
 * @param {Schema} schema
 * @param {Record<string, string>} defaults
 */
export function schemaFields({ properties = {}, required = [] }, defaults) {
  const entries = Object.entries(properties).map(([name, schema]) => ({ name, schema, ...entryFor(name, schema) }));
  for (const { name, control } of entries) control.value = defaults[name] ?? "";

  const fields = entries.map(({ name, schema, control, format }) =>
    field(
      [h("span", { class: "mono" }, name), required.includes(name) && h("span", { class: "hint" }, " required")],
      control,
      [schema.description, format, "default" in schema && `Default: ${JSON.stringify(schema.default)}.`]
        .filter(Boolean)
        .join(" "),
    ),
  );

  function read() {
    // An empty text can be a legal value of a required string; the procedure is the judge.
    const given = entries.filter(
      ({ name, schema, control }) =>
        control.value !== "" || (required.includes(name) && schema.type === "string" && !schema.enum),
    );
    return Object.fromEntries(
      given.map(({ name, control, parse }) => {
        try {
          return [name, parse(control.value)];
        } catch (error) {
          throw new Error(`${name}: ${messageOf(error)}`, { cause: error });
        }
      }),
    );
  }

  return { fields, read };
}

/**
 * @param {string} name
 * @param {Schema} schema
 * @returns {Entry}
 */
function entryFor(name, { type, enum: choices, minimum, maximum, maxLength = 0, items }) {
  const options = choices ?? (type === "boolean" ? [true, false] : undefined);
  if (options) {
    return { control: select(["", ...options.map(String)]), parse: (text) => options.find((option) => String(option) === text) };
  }
  if (type === "integer" || type === "number") {
    return {
      control: input({ type: "number", min: minimum, max: maximum, step: type === "integer" ? 1 : "any" }),
      parse: Number,
    };
  }
  if (type === "string") {
    if (/password|^current$/i.test(name)) return { control: input({ type: "password" }), parse: String };
    // A schema does not say which strings are a word and which a whole file.
    const isText = name === "content" || maxLength > longestPath;
    return { control: isText ? textBox({ rows: 3 }) : lineBox(), parse: String };
  }
  if (type === "array" && items?.type === "string") {
    return { control: textBox({ rows: 2 }), parse: (text) => text.split("\n").filter(Boolean), format: "One on each line." };
  }
  return { control: textBox({ rows: 2 }), parse: JSON.parse, format: "As JSON." };
}

/** While it holds one line, Enter makes the call. Shift+Enter or a paste adds lines. */
function lineBox() {
  const box = textBox();
  submitOnEnter(box, () => box.rows === 1);
  return box;
}
