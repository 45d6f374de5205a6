// Usage: node conformance.js ORIGIN KEY SCENARIO...
// The suite sends no key, so it talks to a shim that adds one and changes nothing else.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";

const [origin, key, ...scenarios] = process.argv.slice(2);

// This check wants a request with a localhost Origin served, and every Origin is refused on purpose.
const meantToFail = new Set(["localhost-host-valid-accepted"]);

const shim = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${key}` };
  const forwarded = request(`${origin}/api/mcp`, { method: incoming.method, headers }, (response) => {
    response.pipe(outgoing.writeHead(response.statusCode, response.headers));
  });
  incoming.pipe(forwarded);
}).listen(0, "127.0.0.1");
await once(shim, "listening");

for (const scenario of scenarios) {
  const url = `http://127.0.0.1:${shim.address().port}/`;
  const args = ["node_modules/@modelcontextprotocol/conformance/dist/index.js", "server", "--url", url, "--scenario", scenario, "--verbose"];
  const output = await new Promise((resolve) => execFile(process.execPath, args, (_, stdout, stderr) => resolve(stdout + stderr)));
  const checks = JSON.parse(output.match(/^\[$.*?^\]$/ms)?.[0] ?? "[]");
  assert.ok(checks.length > 0, `${scenario} ran no check:\n${output}`);
  for (const check of checks) {
    assert.equal(check.status, meantToFail.has(check.id) ? "FAILURE" : "SUCCESS", JSON.stringify(check, null, 2));
    console.log(scenario, check.id, check.status);
  }
}
shim.close();
shim.closeAllConnections();
