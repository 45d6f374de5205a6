import { entrance, newPassword } from "../components/entrance.js";
import { field, form, input } from "../components/form.js";
import { notice } from "../components/text.js";
import { messageOf, mutate } from "../core/api.js";
import { h, show } from "../core/dom.js";
import { navigate } from "../core/navigation.js";
import { checkSession } from "../core/session.js";

/** The page behind a one-time link. The token is in the fragment, which no server or proxy sees. */
export function setupPage() {
  const token = location.hash.slice(1);
  const body = h("div", { class: "form" }, h("p", { class: "loading", role: "status" }, "Loading…"));
  /** @param {string} reason */
  const refuse = (reason) => show(body, notice("bad", reason), h("a", { href: "/" }, "Go to sign-in"));

  if (!token) refuse("This link is incomplete. Copy all of it, with the part after #.");
  else {
    mutate("auth.check_link", { token }).then(
      ({ name }) => {
        show(body, passwordForm(token, name));
        body.querySelector(/** @type {"input"} */ ("input[type=password]"))?.focus();
      },
      (error) => refuse(messageOf(error)),
    );
  }
  return entrance("Choose a password", body);
}

/**
 * @param {string} token
 * @param {string} name
 */
function passwordForm(token, name) {
  const password = newPassword();
  async function save() {
    await mutate("auth.set_password", { token, password: password.value() });
    history.replaceState(null, "", "/");
    await checkSession();
    navigate("/");
  }
  const account = field("Name", input({ value: name, readonly: true, autocomplete: "username" }), "You will sign in with this.");
  return form({ fields: [account, password.fields], submit: "Save and sign in", action: save });
}
