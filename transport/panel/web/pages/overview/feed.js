/** @import { View } from "../../core/navigation.js" */
import { describeEvent } from "../../components/event.js";
import { form, input, select } from "../../components/form.js";
import { card } from "../../components/layout.js";
import { empty, time } from "../../components/text.js";
import { timeline } from "../../components/timeline.js";
import { toast } from "../../components/toast.js";
import { mutate, query, succeeded } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { gameEvents } from "../../core/live.js";
import { can } from "../../core/session.js";

const chat = ["player_say", "player_chat"];

/** @type {Record<string, string[]>} */
const filters = {
  Everything: [...chat, "player_death", "player_connect", "player_disconnect", "round_start", "round_end", "map_start", "gap"],
  Chat: chat,
  Kills: ["player_death"],
};

/**
 * @param {View} view
 * @param {(userid: unknown) => string | undefined} colourOf
 */
export function feed(view, colourOf) {
  const { server, signal } = view;
  const filter = select(Object.keys(filters), undefined, { "aria-label": "Show", class: "small" });
  const actions = () => filters[filter.value] ?? [];
  const lines = timeline(view, {
    latestOnly: true,
    async page() {
      const { events, more } = await query("get_recent_events", { server, actions: actions(), limit: 100 });
      return { entries: events, more };
    },
    row: (event) =>
      h("li", { class: chat.includes(event.action) && "chat" }, time(event.at), h("span", {}, describeEvent(event, colourOf))),
    empty: () => empty("All quiet", "Chat and kills appear here as they happen."),
  });
  filter.addEventListener("change", lines.reset);
  gameEvents.listen((event) => actions().includes(event.action) && lines.add(event), signal);

  return {
    element: card({ title: "Chat and kills", actions: filter, className: "feed" }, can("moderate") && say(server), lines.element),
    redraw: lines.redraw,
  };
}

/** @param {string} server */
function say(server) {
  const message = input({ "aria-label": "Say to everyone", placeholder: "Say to everyone", required: true, spellcheck: "true" });
  async function send() {
    const text = message.value;
    succeeded(await mutate("moderate", { server, action: "say", message: text }));
    toast(`Said: ${text}`);
    // The next line may have been begun by now.
    if (message.value.startsWith(text)) message.value = message.value.slice(text.length);
  }
  return form({ fields: message, submit: "Say", tone: "", action: send });
}
