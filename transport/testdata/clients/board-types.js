// Never run: tsc checks it against the generated types.
import { createTRPCClient } from "@trpc/client";

/** @import { AppRouter, Input, Output, PathOf } from "./board.js" */

/** @type {import("@trpc/client").TRPCClient<AppRouter>} */
const api = createTRPCClient({ links: [] });

/** @type {string[]} */
export const notes = (await api.notes.list.query()).notes;
/** @type {number} */
export const count = await api.notes.post.mutate({ text: "a", tone: "calm" });
api["sign-in"].mutate({ token: "t" });
api.notes.watch.subscribe({}, { onData: (update) => update.id.length + update.data.text.length });

// @ts-expect-error: text is required.
api.notes.post.mutate({});
// @ts-expect-error: no such tone.
api.notes.post.mutate({ text: "a", tone: "shrill" });
// @ts-expect-error: a mutation is not a query.
api.notes.post.query({ text: "a" });
// @ts-expect-error: it takes no fields.
api.whoami.query({ extra: 1 });
// @ts-expect-error: no such field.
(await api.notes.list.query()).titles;

/** @type {Input<"notes.post">} */
export const input = { text: "a" };
/** @type {Output<"whoami">} */
// @ts-expect-error: the output is a string.
export const output = 1;
/** @type {PathOf<"query">} */
// @ts-expect-error: it is a mutation.
export const path = "notes.post";
