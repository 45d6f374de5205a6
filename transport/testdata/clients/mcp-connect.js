// Connects one of the official TypeScript clients, as the command line says:
// PROTOCOL http ORIGIN KEY, or PROTOCOL stdio PROGRAM CONFIG.
// The SDK's first major version speaks protocol 2025-11-25, and its second 2026-07-28.
import * as second from "@modelcontextprotocol/client";
import * as secondStdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [protocol, door, where, credential] = process.argv.slice(2);
const older = protocol === "2025-11-25";
const sdk = older ? { Client, StdioClientTransport, StreamableHTTPClientTransport } : { ...second, ...secondStdio };

/** @param {(question: { message: string }) => object} [person] answers the server's questions; without one the client cannot ask */
export async function connect(person) {
  const capabilities = person ? { elicitation: {} } : {};
  const client = new sdk.Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode: { pin: protocol } } });
  if (person) client.setRequestHandler(older ? ElicitRequestSchema : "elicitation/create", (request) => person(request.params));
  await client.connect(
    door === "stdio"
      ? new sdk.StdioClientTransport({ command: where, args: [credential], env: process.env })
      : new sdk.StreamableHTTPClientTransport(new URL("/api/mcp", where), { requestInit: { headers: { authorization: `Bearer ${credential}` } } }),
  );
  return {
    client,
    call: (name, args, options) => client.callTool({ name, arguments: args }, ...(older ? [undefined, options] : [options])),
  };
}
