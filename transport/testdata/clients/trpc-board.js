// Usage: node trpc-board.js ORIGIN, against the test application of the transport package.
import assert from "node:assert/strict";
import { browser } from "./browser.js";

const { api, statuses, cutStream } = browser(process.argv[2]);

const refused = (code) => (error) => error.data.code === code;
const watch = (input, onData) =>
  new Promise((onComplete, onError) => api.notes.watch.subscribe(input, { onData, onComplete, onError }));

await assert.rejects(api.notes.list.query(), refused("UNAUTHORIZED"));
await assert.rejects(watch({}), refused("UNAUTHORIZED"));
await api["sign-in"].mutate({ token: "session-member" });

statuses.length = 0;
const [good, bad] = await Promise.allSettled([api.notes.post.mutate({ text: "one & é" }), api.notes.post.mutate({})]);
assert.equal(good.value, 1);
assert.equal(bad.reason.message, "text: is required");
assert.deepEqual(bad.reason.data, { code: "BAD_REQUEST", httpStatus: 400, path: "notes.post" });
assert.deepEqual(await Promise.all([api.notes.list.query(), api.whoami.query()]), [{ notes: ["one & é"] }, "a|browser-1|127.0.0.1"]);
assert.deepEqual(statuses, [207, 200], "each pair is one batch");

// The second note is posted while the stream is down.
statuses.length = 0;
const updates = [];
await watch({ until: 2 }, (update) => {
  if (updates.push(update) > 1) return;
  cutStream();
  api.notes.post.mutate({ text: "two" });
});
assert.deepEqual(updates, [
  { id: "1", data: { text: "one & é" } },
  { id: "2", data: { text: "two" } },
]);
assert.equal(statuses.length, 3, "the stream was opened twice");

await api.notes.post.mutate({ text: "poison" });
await assert.rejects(watch({ lastEventId: "2" }), refused("CONFLICT"));
