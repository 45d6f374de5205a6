/** @import { Output } from "#router" */
/** @import { View } from "../core/navigation.js" */
import { button } from "../components/button.js";
import { input } from "../components/form.js";
import { highlight } from "../components/highlight.js";
import { card, pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { badge, empty, notice, output, time } from "../components/text.js";
import { mutate, query } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { baseName } from "../core/format.js";
import { gameEvents } from "../core/live.js";
import { href, remember } from "../core/navigation.js";
import { can } from "../core/session.js";

/** @typedef {Output<"get_errors">["errors"][number]} Group */

/** @param {View} view */
export function errorsPage(view) {
  const { server, params, signal } = view;
  const plugin = input({
    type: "search",
    "aria-label": "Plugin",
    placeholder: "Plugin",
    class: "small",
    value: params.get("plugin") ?? "",
  });
  const capture = h("div", {});

  const { element, reload, refresh } = resource(view, {
    pollSeconds: 10, // a repeat raises a count, but sends no event
    load: () => query("get_errors", { server, plugin: plugin.value.trim(), limit: 200 }),
    render({ errors, capturing, more, note }) {
      const toggle = () => mutate("set_capture", { server, enabled: !capturing }).finally(reload);
      patch(capture, can("set_capture") && button(capturing ? "Pause capture" : "Resume capture", toggle));
      const none = plugin.value ? empty("No errors from that plugin") : empty("No errors");
      return [
        (note || !capturing) && notice(capturing ? "plain" : "warn", capturing ? note : "Capture is paused."),
        errors.length > 0 ? h("div", {}, errors.toReversed().map(group)) : none,
        more && h("footer", { class: "hint" }, "There are older errors. Name a plugin to see them."),
      ];
    },
  });
  plugin.addEventListener("input", () => {
    remember({ plugin: plugin.value.trim() });
    refresh();
  });
  gameEvents.listen(({ action }) => action === "sm_error" && refresh(), signal);

  return [
    pageHeader("Errors", "From SourceMod's own logs, for every plugin. Repeats are grouped.", capture),
    card({ title: "Latest first", actions: plugin }, element),
  ];
}

/**
 * @param {Group} error
 * @param {number} index
 */
function group(error, index) {
  const { message, plugin, file, line, native, stack, count, firstAt, lastAt, varies, source, buildReplaced } = error;
  const place = [plugin, file && `${baseName(file)}:${line}`, native, buildReplaced && "an earlier build"]
    .filter(Boolean)
    .join(" · ");
  return h(
    "details",
    { class: "error-group", open: index === 0, "data-key": [firstAt, plugin, file, line, file ? "" : message].join("\n") },
    h(
      "summary",
      {},
      h("span", {}, h("strong", {}, message), h("span", { class: "hint mono" }, place)),
      badge("bad", `${count.toLocaleString()}×`),
      time(lastAt),
    ),
    h(
      "div",
      { class: "stack" },
      source && excerpt(source, line),
      output(stack?.join("\n")),
      h("p", { class: "hint" }, "First seen ", time(firstAt), varies && ". Its wording varies between repeats."),
    ),
  );
}

/**
 * @param {NonNullable<Group["source"]>} source
 * @param {number | undefined} failingLine
 */
function excerpt({ path, lines, changed }, failingLine) {
  return h(
    "figure",
    { class: "excerpt" },
    h(
      "figcaption",
      {},
      h("a", { href: href("/files", { path, line: failingLine }) }, `Open ${baseName(path)}`),
      changed && badge("warn", "edited since"),
    ),
    lines.map(({ line, text, failing }) =>
      h(
        "div",
        { class: failing && "failing" },
        h("span", {}, line),
        h("code", {}, highlight(text, "sourcepawn", 0, text.length)),
      ),
    ),
  );
}
