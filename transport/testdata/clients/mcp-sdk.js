// Usage: node mcp-sdk.js http ORIGIN KEY, or node mcp-sdk.js stdio PROGRAM CONFIG.
// The SDK checks each structured result against its tool's output schema.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [door, first, second] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(
  door === "stdio"
    ? new StdioClientTransport({ command: first, args: [second], env: process.env })
    : new StreamableHTTPClientTransport(new URL("/api/mcp", first), { requestInit: { headers: { authorization: `Bearer ${second}` } } }),
);
const call = (name, args) => client.callTool({ name, arguments: args });

assert.match(client.getInstructions(), /bridge_status/);
const { tools } = await client.listTools();

const content = `hostname "${door} é"\n`;
assert.equal((await call("cfg_write", { path: `${door}.cfg`, content })).structuredContent.ok, true);
assert.deepEqual((await call("cfg_read", { path: `${door}.cfg` })).content, [{ type: "text", text: content }]);
assert.equal((await call("rcon_exec", { command: "quit" })).structuredContent.requiresConfirmation, true);
assert.deepEqual(await call("get_recent_events", { limit: 501 }), {
  isError: true,
  content: [{ type: "text", text: "limit: must be at most 500" }],
});
await assert.rejects(call("keys_create", { name: "k", role: "admin" }), { code: -32602 });

// Empty lists and absent values are what breaks an output schema most often.
const plainReads = tools.filter((tool) => tool.annotations.readOnlyHint && !tool.inputSchema.required && !tool.name.startsWith("wait_"));
const results = await Promise.all(plainReads.map((tool) => call(tool.name)));
assert.ok(results.filter((result) => result.structuredContent).length >= 5);

await client.close();
