// Cancels the board's sweep once it has reported progress. The arguments are those of mcp-connect.js.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { connect } from "./mcp-connect.js";

const { client, call } = await connect();
const running = async () => (await call("running", {})).content[0].text;
const abort = new AbortController();
const begun = Promise.withResolvers();
const sweep = call("sweep", {}, { signal: abort.signal, onprogress: begun.resolve });
await begun.promise;
while ((await running()) !== "true") await setTimeout(20);
abort.abort();
await assert.rejects(sweep);
for (let tries = 0; (await running()) !== "false"; tries++) {
  assert.ok(tries < 3000, "the handler runs on");
  await setTimeout(20);
}
await client.close();
