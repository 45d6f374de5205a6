import { entrance } from "../components/entrance.js";
import { field, form, input } from "../components/form.js";
import { notice } from "../components/text.js";
import { mutate } from "../core/api.js";
import { h } from "../core/dom.js";
import { checkSession, session } from "../core/session.js";

export function signInPage() {
  const name = input({ autocomplete: "username", required: true, "data-focus": true });
  const password = input({ type: "password", autocomplete: "current-password", required: true });
  async function signIn() {
    await mutate("auth.sign_in", { name: name.value.trim(), password: password.value });
    await checkSession();
  }
  return entrance(
    "Sign in",
    session.status.setupNeeded && notice("plain", firstRunAdvice()),
    form({ fields: [field("Name", name), field("Password", password)], submit: "Sign in", action: signIn }),
  );
}

function firstRunAdvice() {
  return h(
    "span",
    {},
    "The owner has no password yet. Open the link that was printed at the start, or get a new one with ",
    h("code", {}, "sourcemod-mcp setup-link"),
    ".",
  );
}
