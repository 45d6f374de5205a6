/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
import { button, rowButton } from "../../components/button.js";
import { copyable } from "../../components/copy.js";
import { ask, tell } from "../../components/dialog.js";
import { field, input } from "../../components/form.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { actionsColumn, table } from "../../components/table.js";
import { badge, time } from "../../components/text.js";
import { mutate, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { onWrite } from "../../core/live.js";
import { roleField } from "./roles.js";

/** @typedef {Output<"accounts.list">["accounts"][number]} Account */

/** @param {View} view */
export function accounts(view) {
  const { element, reload, refresh } = resource(view, {
    load: () => query("accounts.list", {}),
    render: (found) =>
      table(found.accounts, ({ id }) => id, [
        {
          title: "Name",
          className: "grow",
          cell: ({ name, hasPassword }) => [h("strong", {}, name), " ", !hasPassword && badge("warn", "invited")],
        },
        { title: "Role", cell: ({ role }) => role },
        { title: "Created", className: "wide-only", cell: ({ createdAt }) => time(createdAt) },
        actionsColumn(buttons),
      ]),
  });
  onWrite(view, ({ procedure }) => /^(accounts|auth)\./.test(procedure) && refresh());

  /**
   * @param {Account} account
   * @returns {import("../../core/dom.js").Child}
   */
  function buttons(account) {
    if (account.owner) return undefined;
    const { name } = account;
    return [
      rowButton("Role", `of ${name}`, () => setRole(account).then(reload)),
      rowButton("Password link", `for ${name}`, () => mutate("accounts.new_link", { name }).then(reveal)),
      rowButton("Delete", `the account ${name}`, () => remove(name).then(reload)),
    ];
  }

  return card({ title: "Accounts", actions: button("New account…", () => create().then(reload), { class: "small" }) }, element);
}

async function create() {
  const name = input({ required: true, maxlength: 64 });
  const role = roleField();
  const link = await ask({
    title: "New account",
    body: [field("Name", name), role.element],
    server: false,
    submit: "Create account",
    action: () => mutate("accounts.create", { name: name.value.trim(), role: role.value() }),
  });
  if (link) reveal(link);
}

/** @param {Output<"accounts.new_link">} link */
function reveal({ account, url, expiresAt }) {
  tell(
    `Send this to ${account.name}`,
    h("p", {}, "With it they choose a password. It works once, until ", time(expiresAt), "."),
    copyable("Link", url),
  );
}

/** @param {Account} account */
function setRole({ name, role: current }) {
  const role = roleField();
  role.control.value = current;
  return ask({
    title: `The role of ${name}`,
    body: role.element,
    server: false,
    submit: "Set role",
    action: () => mutate("accounts.set_role", { name, role: role.value() }),
  });
}

/** @param {string} name */
function remove(name) {
  return ask({
    title: `Delete the account ${name}?`,
    body: h("p", {}, "Their keys and sessions end with it, and so do the password links that they made."),
    server: false,
    submit: "Delete account",
    danger: true,
    action: () => mutate("accounts.delete", { name }),
  });
}
