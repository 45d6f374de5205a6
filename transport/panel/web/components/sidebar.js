import { mutate } from "../core/api.js";
import { h } from "../core/dom.js";
import { currentServer, href, navigate } from "../core/navigation.js";
import { trouble } from "../core/pulse.js";
import { session } from "../core/session.js";
import { routes } from "../routes.js";
import { button } from "./button.js";
import { field, select, valueOf } from "./form.js";
import { icon } from "./icon.js";
import { isAllowed, menu } from "./menu.js";
import { openPalette } from "./palette.js";
import { shortcut } from "./text.js";

/** On a phone the sidebar folds into a bar with a menu, which must still say which server this is. */
export function sidebar() {
  const { account } = session.status;
  return [
    h(
      "div",
      { class: "masthead" },
      h("a", { class: "brand", href: href("/") }, icon("mark"), "sourcemod-mcp"),
      session.servers.length > 1 && h("strong", { class: "server" }, currentServer()),
      h("button", { class: "quiet menu", "aria-label": "Menu", "aria-expanded": "false", onclick: toggle }, icon("menu")),
    ),
    h(
      "div",
      { class: "drawer" },
      session.servers.length > 1 && serverSwitch(),
      h("button", { class: "go-to", onclick: goTo }, icon("search"), h("span", {}, "Go to…"), shortcut("K")),
      menu(),
      h(
        "div",
        { class: "account" },
        h("div", {}, h("strong", {}, account?.name), h("span", {}, account?.role)),
        button(icon("leave"), signOut, { class: "quiet", "aria-label": "Sign out", title: "Sign out" }),
      ),
    ),
  ];
}

export function goTo() {
  const servers = session.servers.length > 1 ? session.servers : [];
  openPalette([
    ...routes.filter(isAllowed).map(({ title, path }) => ({ label: title, note: "page", address: href(path) })),
    ...servers.map(({ name }) => ({ label: name, note: "server", address: href(location.pathname, { server: name }) })),
    ...session.procedures.map(({ path }) => ({ label: path, note: "procedure", address: href("/procedures", { path }) })),
  ]);
}

/**
 * Says in the switch which servers do not answer. Drawing the sidebar again would close a phone's menu.
 * @param {Element} side
 */
export function markServers(side) {
  for (const option of side.querySelectorAll("option")) {
    const label = trouble(option.value) ? `${option.value} (no answer)` : option.value;
    if (option.text !== label) option.text = label;
  }
}

function serverSwitch() {
  const names = session.servers.map(({ name }) => name);
  /** @param {Event} event */
  const onchange = (event) => navigate(href(location.pathname, { server: valueOf(event) }));
  return field("Server", select(names, currentServer(), { onchange, "data-key": currentServer() }));
}

/** @param {Event} event */
function toggle(event) {
  const control = /** @type {Element} */ (event.currentTarget);
  control.ariaExpanded = String(control.ariaExpanded !== "true");
}

async function signOut() {
  await mutate("auth.sign_out", {});
  sessionStorage.clear();
  location.assign("/"); // a fresh page, with nothing of this account left in memory
}
