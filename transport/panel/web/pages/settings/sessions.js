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
          cell: ({ account, current }) => [h("strong", {}, account), " ", current && badge("plain", "this browser")],
        },
        { title: "Address", className: "mono", cell: ({ address }) => address },
        { title: "Last used", className: "wide-only", cell: ({ lastUsedAt }) => time(lastUsedAt) },
        actionsColumn(
          ({ id, account, address, current }) => !current && rowButton("Sign out", `${account} at ${address}`, () => revoke(id)),
        ),
      ]),
  });
  onWrite(view, ({ procedure }) => /^(accounts|auth|sessions)\./.test(procedure) && refresh());
  return card({ title: "Signed-in browsers" }, element);
}
