// Runs against the program, with approval by a person. The arguments are those of mcp-connect.js.
import assert from "node:assert/strict";
import { connect } from "./mcp-connect.js";

const questions = [];
const agent = await connect(({ message }) => {
  questions.push(message);
  return message.includes("wanted") ? { action: "accept", content: { approve: true } } : { action: "decline" };
});
const run = async ({ call }, word) => (await call("rcon_exec", { command: `echo ${word}; mp_restartgame 1`, confirm: true })).structuredContent;

const progress = [];
const waited = await agent.call("wait_for_event", { actions: ["round_end"], timeoutMs: 1500 }, { onprogress: (step) => progress.push(step) });
assert.equal(waited.structuredContent.timedOut, true);
assert.deepEqual([progress[0].total, progress[0].message], [1.5, "waiting for round_end"]);

// Two at once, so that each answer has to find its own call.
const [approved, declined] = await Promise.all([run(agent, "wanted"), run(agent, "refused")]);
assert.equal(approved.ok, true);
assert.match(approved.output, /wanted/);
assert.equal(declined.ok, false);
assert.match(declined.hint, /did not approve/);
assert.equal(questions.length, 2);
assert.ok(questions.some((text) => text.includes('server "default":\n\necho wanted; mp_restartgame 1\n')), questions.join());

const { messages } = await agent.client.getPrompt({ name: "write_plugin", arguments: { goal: "hats for all" } });
assert.match(messages[0].content.text, /hats for all/);
await agent.client.close();

const mute = await connect();
assert.match((await run(mute, "unasked")).hint, /in the panel, at http:/);
await mute.client.close();
