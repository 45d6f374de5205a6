/** @import { Output } from "#router" */
/** @import { Tone } from "../../components/text.js" */
import { diff } from "../../components/diff.js";
import { badge, notice } from "../../components/text.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";

/** @typedef {Output<"packages.preview">} Preview */
/** @typedef {NonNullable<Preview["files"]>[number]} Fate */

/** A longer list starts closed. */
const mostOpenFiles = 8;

/** @type {[fate: string, verb: string, tone: Tone][]} */
const fates = [
  ["conflict", "Cannot write", "bad"],
  ["created", "Adds", "good"],
  ["updated", "Replaces", "warn"],
  ["deleted", "Deletes", "warn"],
  ["kept", "Keeps", "plain"],
  ["unchanged", "Already has", "plain"],
  ["skipped", "Leaves out", "plain"],
];

/** @type {Record<Preview["needs"][number]["state"], [Tone, string]>} */
const states = {
  missing: ["bad", "missing"],
  unknown: ["warn", "not known"],
  included: ["good", "in the package"],
  present: ["good", "on the server"],
};

/** @type {Record<string, string>} */
const kinds = { extension: "extension", library: "plugin", native: "function" };

/** @param {Preview} preview */
export function titleOf({ name, version, replaces }) {
  if (!replaces) return `Install ${name} ${version ?? ""}`.trim();
  return `Upgrade ${name}${replaces.version ? ` from ${replaces.version}` : ""}${version ? ` to ${version}` : ""}`;
}

/** @param {Preview} preview */
export function previewOf({ ok, note, restartNeeded, files = [], needs, unchecked, sha256 }) {
  const lacks = needs.some(({ state }) => state === "missing");
  return [
    !ok && notice("bad", "It cannot be installed, because of the files below that it cannot write."),
    lacks && notice("warn", "The server lacks something that it needs. If a plugin does not start, the install is taken back."),
    note && notice(restartNeeded ? "warn" : "plain", note),
    needs.length > 0 && h("div", {}, h("h3", {}, "It needs"), h("ul", { class: "entries" }, needs.map(need))),
    unchecked && h("p", { class: "hint" }, `The game could not be asked what it lacks: ${unchecked}`),
    h("div", {}, fileFates(files)),
    h("p", { class: "hint" }, "Nothing has been changed yet. SHA-256: ", h("span", { class: "mono" }, sha256)),
  ];
}

/** @param {Preview["needs"][number]} needed */
function need({ kind, name, file, include, state }) {
  const [tone, label] = states[state];
  const about = [kinds[kind], file || (include && `of ${include}`)].filter(Boolean).join(" ");
  return h("li", {}, badge(tone, label), " ", h("span", { class: "mono" }, name), " ", h("span", { class: "hint" }, about));
}

/** @param {Fate[]} files */
function fileFates(files) {
  return fates.map(([fate, verb, tone]) => {
    const group = files.filter((file) => file.fate === fate);
    const open = fate === "conflict" || (fate !== "unchanged" && group.length <= mostOpenFiles);
    return (
      group.length > 0 &&
      h(
        "details",
        { class: "fates", open },
        h("summary", {}, h("strong", { class: tone === "plain" ? undefined : tone }, verb), ` ${counted(group.length, "file")}`),
        h("ul", { class: "entries" }, group.map(fileFate)),
      )
    );
  });
}

/** @param {Fate} file */
function fileFate({ path, why, diff: unified }) {
  return h(
    "li",
    {},
    h("span", { class: "mono" }, path),
    why && h("p", { class: "hint step" }, why),
    unified && h("details", {}, h("summary", { class: "hint" }, "How the package's copy differs"), diff(unified)),
  );
}
