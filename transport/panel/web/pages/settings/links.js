/** @import { View } from "../../core/navigation.js" */
import { rowButton } from "../../components/button.js";
import { card } from "../../components/layout.js";
import { resource } from "../../components/resource.js";
import { actionsColumn, table } from "../../components/table.js";
import { empty, time } from "../../components/text.js";
import { mutate, query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { onWrite } from "../../core/live.js";

/** @param {View} view */
export function links(view) {
  /**
   * @param {string} name
   * @returns {Promise<void>}
   */
  const cancel = (name) => mutate("accounts.cancel_link", { name }).then(reload);
  const { element, reload, refresh } = resource(view, {
    load: () => query("accounts.links", {}),
    render: (found) =>
      found.links.length === 0
        ? empty("No pending links", "A link is listed here until it is used or cancelled, or expires.")
        : table(found.links, ({ account }) => account, [
            { title: "Signs in as", className: "grow", cell: ({ account, role }) => [h("strong", {}, account), " ", role] },
            { title: "Made by", cell: ({ madeBy }) => madeBy ?? "unknown" },
            { title: "Expires", className: "wide-only", cell: ({ expiresAt }) => time(expiresAt) },
            actionsColumn(({ account }) => rowButton("Cancel", `the link for ${account}`, () => cancel(account))),
          ]),
  });
  onWrite(view, ({ procedure }) => /^(accounts|auth)\./.test(procedure) && refresh());
  return card({ title: "Pending password links" }, element);
}
