/** @import { Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
/** @import { View } from "../../core/navigation.js" */
import { button, rowButton } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { checkbox, field, input } from "../../components/form.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { badge, empty, output, time } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { mutate, query, succeeded } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted } from "../../core/format.js";
import { onWrite } from "../../core/live.js";
import { href, navigate } from "../../core/navigation.js";
import { stopScript } from "./copy.js";

/** @typedef {Output<"list_scratch">["scripts"][number]} Script */

/**
 * The scripts that are loaded, whoever started them.
 * @param {View} view
 */
export function scripts(view) {
  const { server } = view;
  const { element, reload, refresh } = resource(view, {
    pollSeconds: 3,
    load: () => query("list_scratch", { server }),
    /** @returns {Child} */
    render: (found) =>
      found.count === 0
        ? empty("No scripts are loaded", "Yours and your agents' appear here, with what they print.")
        : [
            h("ul", { class: "scripts" }, found.scripts.toReversed().map(row)),
            found.count > 1 &&
              h(
                "footer",
                {},
                button("Kill all…", () => killAll(found.scripts), { class: "small" }),
              ),
          ],
  });
  onWrite(view, refresh);

  /** @param {Script} script */
  function row(script) {
    const { id, description, status, reason, createdAt, errors } = script;
    return h(
      "li",
      { "data-key": id },
      h("div", { class: "title" }, h("strong", {}, description), badge(status === "running" ? "good" : "warn", status)),
      h("p", { class: "hint" }, h("span", { class: "mono" }, id), " · since ", time(createdAt)),
      reason && h("p", { class: "bad" }, reason),
      errors.map(({ message, line, count }) =>
        h("p", { class: "bad" }, line ? `Line ${line}: ` : "", message, count > 1 && ` (${counted(count, "time")})`),
      ),
      output(script.output.join("\n")),
      h(
        "div",
        { class: "actions" },
        rowButton("Promote", description, () => promote(server, id)),
        rowButton("Kill", description, () => mutate("kill_scratch", { server, id }).then(succeeded).finally(reload)),
      ),
    );
  }

  /** @param {Script[]} shown one that starts while the question is open is spared */
  function killAll(shown) {
    return ask({
      title: `Kill these ${counted(shown.length, "script")}?`,
      body: [
        h(
          "ul",
          { class: "options" },
          shown.map(({ description }) => h("li", {}, description)),
        ),
        h("p", {}, "Your agents' scripts end too. Their source is not kept."),
      ],
      submit: "Kill all",
      danger: true,
      action: () => Promise.all(shown.map(({ id }) => stopScript(server, id))).finally(reload),
    });
  }

  return { element: card({ title: "Loaded scripts", className: "scrolling" }, element), reload };
}

/**
 * @param {string} server
 * @param {string} id
 */
async function promote(server, id) {
  const name = input({ required: true, class: "mono" });
  const overwrite = checkbox("Replace a file of that name");
  const promoted = await ask({
    title: "Keep this script",
    body: [field("Name", name, "The script ends, and its source becomes NAME.sp in the scripting folder."), overwrite.element],
    submit: "Promote",
    action: () =>
      mutate("promote_scratch", { server, id, name: name.value.trim(), overwrite: overwrite.checked() }).then(succeeded),
  });
  if (!promoted) return;
  toast("Promoted. Apply it to run it as a plugin.");
  navigate(href("/files", { path: promoted.sourcePath }));
}
