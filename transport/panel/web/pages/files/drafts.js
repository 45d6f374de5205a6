/** @import { Output } from "#router" */

/**
 * Unsaved edits, kept while the user visits other files and pages. They stay in memory, since a config can hold passwords.
 * @typedef {{ text: string, base: Output<"files.open"> }} Draft
 * @type {Map<string, Draft>}
 */
const drafts = new Map();

/**
 * @param {string} server
 * @param {string} path
 */
export function draftOf(server, path) {
  const key = `${server}\n${path}`;
  return {
    get: () => drafts.get(key),
    /** @param {Draft} draft */
    set: (draft) => (draft.text === draft.base.content ? drafts.delete(key) : drafts.set(key, draft)),
    discard: () => drafts.delete(key),
  };
}

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());
