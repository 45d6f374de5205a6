/** @import { View } from "../../core/navigation.js" */
import { rowButton } from "../../components/button.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { actionsColumn, table } from "../../components/table.js";
import { badge, time } from "../../components/text.js";
import { mutate, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { onWrite } from "../../core/live.js";

/** @param {View} view */
export function sessions(view) {
  /**
   * @param {string} id
   * @returns {Promise<void>}
   */
  const revoke = (id) => mutate("sessions.revoke", { id }).then(reload);
  const { element, reload, refresh } = resource(view, {
    load: () => query("sessions.list", {}),
    render: (found) =>
      table(found.sessions, ({ id }) => id, [
        {
          title: "Account",
          className: "grow",
          cell: ({ id, account, current, address, createdAt, lastUsedAt }) => [
            h("strong", {}, account),
            " ",
            h("span", { class: "hint" }, `no. ${id}`),
            " ",
            current && badge("plain", "this browser"),
            h(
              "div",
              { class: "hint narrow-only" },
              h("div", { class: "mono" }, address),
              "Since ",
              time(createdAt),
              " · last used ",
              time(lastUsedAt),
            ),
          ],
        },
        { title: "Address", className: "mono wide-only", cell: ({ address }) => address },
        { title: "Signed in", className: "wide-only", cell: ({ createdAt }) => time(createdAt) },
        { title: "Last used", className: "wide-only", cell: ({ lastUsedAt }) => time(lastUsedAt) },
        actionsColumn(
          ({ id, account, address, current }) => !current && rowButton("Sign out", `${account} at ${address}`, () => revoke(id)),
        ),
      ]),
  });
  onWrite(view, ({ procedure }) => /^(accounts|auth|sessions)\./.test(procedure) && refresh());
  return card({ title: "Signed-in browsers" }, element);
}
