// Usage: node trpc-product.js ORIGIN PASSWORD KEY, against sourcemod-mcp serve.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { browser } from "./browser.js";

const [origin, password, key] = process.argv.slice(2);
const { api, statuses, cutStream } = browser(origin);
const agent = new Client({ name: "test", version: "1" });
await agent.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", origin), { requestInit: { headers: { authorization: `Bearer ${key}` } } }));
const agentSets = (cvar) => agent.callTool({ name: "cfg_set_cvar", arguments: { path: "watched.cfg", cvar, value: "1" } });
const unauthorized = (error) => error.data.code === "UNAUTHORIZED";

await assert.rejects(api.keys.list.query(), unauthorized);
await api.auth.sign_in.mutate({ name: "owner", password });

statuses.length = 0;
const [page, refused] = await Promise.allSettled([api.activity.list.query(), api.get_recent_events.query({ limit: 501 })]);
assert.equal(refused.reason.message, "limit: must be at most 500");
assert.deepEqual(statuses, [207], "the pair is one batch");

// The agent's second write happens while the stream is down. Signing out then ends the stream.
const seen = [];
const watching = new Promise((onComplete, onError) => {
  function onData({ data }) {
    if (!data.device.startsWith("agent-")) return;
    if (seen.push(data.input.cvar) > 1) return void api.auth.sign_out.mutate();
    cutStream();
    agentSets("second");
  }
  api.activity.watch.subscribe({ lastEventId: page.value.lastEventId }, { onData, onComplete, onError });
});
await Promise.all([agentSets("first"), assert.rejects(watching, unauthorized)]);
assert.deepEqual(seen, ["first", "second"]);

await agent.close();
