/** @import { Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
/** @import { View } from "../../core/navigation.js" */
import { button, rowButton } from "../../components/button.js";
import { copyable } from "../../components/copy.js";
import { ask, tell } from "../../components/dialog.js";
import { checkbox, field, input, select } from "../../components/form.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { actionsColumn, table } from "../../components/table.js";
import { badge, empty, notice, time } from "../../components/text.js";
import { mutate, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { onWrite } from "../../core/live.js";
import { session } from "../../core/session.js";
import { roleField } from "./roles.js";

/** @typedef {Output<"keys.list">["keys"][number]} Key */

/** @type {[string, string][]} */
const lifetimes = [
  ["", "Never"],
  ["1", "In a day"],
  ["30", "In 30 days"],
  ["365", "In a year"],
];

/** @param {View} view */
export function keys(view) {
  const { element, reload, refresh } = resource(view, {
    pollSeconds: 30,
    load: () => query("keys.list", {}),
    /** @returns {Child} */
    render: (found) =>
      found.keys.length > 0 ? listing(found.keys, reload) : empty("No keys", "An MCP client needs one to connect over HTTP."),
  });
  onWrite(view, ({ procedure }) => /^(keys|accounts)\./.test(procedure) && refresh());
  return card({ title: "Keys", actions: button("New key…", () => create().then(reload), { class: "primary small" }) }, element);
}

/**
 * @param {Key[]} list
 * @param {() => unknown} changed
 */
function listing(list, changed) {
  return table(list, ({ id }) => id, [
    {
      title: "Name",
      className: "grow",
      cell: ({ name, prefix, expired, account, expiresAt }) => [
        h("strong", {}, name),
        " ",
        h("span", { class: "hint mono" }, `${prefix}…`),
        " ",
        expired && badge("bad", "expired"),
        h("div", { class: "hint narrow-only" }, `${account}'s`, expiresAt && [" · until ", time(expiresAt)]),
      ],
    },
    { title: "Role", cell: ({ role, servers }) => [role, servers.length > 0 && h("div", { class: "hint" }, servers.join(", "))] },
    { title: "Account", className: "wide-only", cell: ({ account }) => account },
    { title: "Last used", cell: ({ lastUsedAt }) => (lastUsedAt ? time(lastUsedAt) : "never") },
    { title: "Expires", className: "wide-only", cell: ({ expiresAt }) => (expiresAt ? time(expiresAt) : "never") },
    actionsColumn((key) => rowButton("Delete", `the key ${key.name}${whose(key)}`, () => remove(key).then(changed))),
  ]);
}

async function create() {
  const name = input({ required: true, maxlength: 64 });
  const role = roleField();
  const lifetime = select(lifetimes);
  const servers = session.servers.map((server) => ({ name: server.name, ...checkbox(server.name) }));
  const scope = h(
    "fieldset",
    {},
    h("legend", {}, "Limit it to some servers"),
    servers.map(({ element }) => element),
  );
  const offerScope = () => (scope.hidden = servers.length < 2 || role.value() === "admin");
  role.control.addEventListener("change", offerScope);
  offerScope();

  const created = await ask({
    title: "New key",
    body: [field("Name", name, "Say who or what will hold it."), role.element, scope, field("Expires", lifetime)],
    server: false,
    submit: "Create key",
    action: () =>
      mutate("keys.create", {
        name: name.value.trim(),
        role: role.value(),
        expiresInDays: Number(lifetime.value) || undefined,
        servers: scope.hidden ? undefined : servers.filter(({ checked }) => checked()).map((server) => server.name),
      }),
  });
  if (created) reveal(created);
}

/** @param {Output<"keys.create">} created */
function reveal({ key, info, mcpUrl }) {
  const entry = { mcpServers: { sourcemod: { type: "http", url: mcpUrl, headers: { Authorization: `Bearer ${key}` } } } };
  tell(
    `The key ${info.name}`,
    notice("warn", "Copy it now. It is not stored, so it cannot be shown again."),
    copyable("Key", key),
    copyable("Entry for an MCP client", JSON.stringify(entry, null, 2)),
  );
}

/**
 * Two accounts may each have a key of one name.
 * @param {Key} key
 */
function whose({ account }) {
  return account === session.status.account?.name ? "" : ` of ${account}`;
}

/** @param {Key} key */
function remove(key) {
  const { name, account } = key;
  return ask({
    title: `Delete the key ${name}${whose(key)}?`,
    body: h("p", {}, "Whatever holds it is refused from its next call."),
    server: false,
    submit: "Delete key",
    danger: true,
    action: () => mutate("keys.delete", { name, account }),
  });
}
