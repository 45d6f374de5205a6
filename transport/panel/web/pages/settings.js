/** @import { View } from "../core/navigation.js" */
import { button } from "../components/button.js";
import { ask } from "../components/dialog.js";
import { newPassword } from "../components/entrance.js";
import { field, input, select, valueOf } from "../components/form.js";
import { pageHeader } from "../components/layout.js";
import { toast } from "../components/toast.js";
import { mutate } from "../core/api.js";
import { h } from "../core/dom.js";
import { can } from "../core/session.js";
import { currentTheme, setTheme } from "../core/theme.js";
import { accounts } from "./settings/accounts.js";
import { keys } from "./settings/keys.js";
import { links } from "./settings/links.js";
import { sessions } from "./settings/sessions.js";

/** @type {[string, string][]} */
const themes = [
  ["system", "System theme"],
  ["light", "Light theme"],
  ["dark", "Dark theme"],
];

/** @param {View} view */
export function settingsPage(view) {
  const theme = select(themes, currentTheme(), { "aria-label": "Theme", onchange: (event) => setTheme(valueOf(event)) });
  return [
    pageHeader("Settings", "Keys for agents, and accounts for people.", theme, button("Change password…", changePassword)),
    h(
      "div",
      { class: "stack" },
      keys(view),
      can("accounts.list") && accounts(view),
      can("accounts.links") && links(view),
      sessions(view),
    ),
  ];
}

function changePassword() {
  const current = input({ type: "password", autocomplete: "current-password", required: true });
  const password = newPassword();
  return ask({
    title: "Change your password",
    body: [field("Current password", current), password.fields],
    server: false,
    submit: "Change password",
    async action() {
      await mutate("auth.change_password", { current: current.value, password: password.value() });
      toast("Your password is changed.");
    },
  });
}
