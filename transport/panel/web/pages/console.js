/** @import { View } from "../core/navigation.js" */
import { button } from "../components/button.js";
import { gated } from "../components/dialog.js";
import { pageHeader } from "../components/layout.js";
import { mutate, messageOf, succeeded } from "../core/api.js";
import { h, show } from "../core/dom.js";
import { queue } from "../core/pace.js";
import { prompt } from "./console/prompt.js";

const mostExchanges = 200;

/**
 * Each server's transcript, kept while the user visits other pages.
 * @type {Map<string, HTMLElement>}
 */
const transcripts = new Map();

/** @param {View} view */
export function consolePage(view) {
  const { server } = view;
  const transcript =
    transcripts.get(server) ?? h("div", { class: "transcript", role: "log", "aria-label": "Output", tabindex: 0 });
  transcripts.set(server, transcript);
  const scrollDown = () => transcript.scrollTo(0, transcript.scrollHeight);
  requestAnimationFrame(scrollDown);
  const inTurn = queue();

  /** @param {string} command */
  function run(command) {
    const reply = h("pre", { class: "muted" }, "…");
    transcript.append(h("div", {}, h("p", { class: "command" }, command), reply));
    if (transcript.childElementCount > mostExchanges) transcript.firstElementChild?.remove();
    scrollDown();
    // Lines must reach the game in the order that they were typed.
    inTurn(async () => {
      const { text, tone } = await send(view, command).catch((error) => ({ text: messageOf(error), tone: "bad" }));
      reply.textContent = text;
      reply.className = tone;
      scrollDown();
    });
  }

  return [
    pageHeader(
      "Console",
      "Up and Down recall a command. Tab completes a name.",
      button("Clear", () => show(transcript)),
    ),
    h("div", { class: "terminal fill" }, transcript, prompt(server, run)),
  ];
}

/**
 * @param {View} view
 * @param {string} command
 */
async function send(view, command) {
  const { server } = view;
  const reply = await gated(view, (confirmation) =>
    mutate("send_intent", { server, action: "console", payload: { command }, ...confirmation }),
  );
  if (!reply) return { text: "Not sent.", tone: "muted" };
  const { output = "", truncated } = /** @type {{ output?: string, truncated?: boolean }} */ (succeeded(reply).data ?? {});
  if (!output.trim()) return { text: "No output.", tone: "muted" };
  return {
    text: output.trimEnd() + (truncated ? "\n[The rest was cut. The procedure rcon_exec returns all of it.]" : ""),
    tone: "",
  };
}
