import { tabs } from "./components/menu.js";
import { goTo, sidebar } from "./components/sidebar.js";
import { empty } from "./components/text.js";
import { toasts } from "./components/toast.js";
import { h, patch, show } from "./core/dom.js";
import { follow } from "./core/live.js";
import { currentServer, navigations } from "./core/navigation.js";
import { can, checkSession, outages, session, sessionChanges } from "./core/session.js";
import { onShortcut } from "./core/shortcut.js";
import { applyTheme } from "./core/theme.js";
import { setupPage } from "./pages/setup.js";
import { signInPage } from "./pages/sign-in.js";
import { routes } from "./routes.js";

const banner = h("div", { class: "banner", role: "alert" });
const side = h("header", { class: "sidebar" });
const main = h("main", { tabindex: -1 }, h("p", { class: "loading", role: "status" }, "Loading…"));
const skip = h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the page");
let leave = new AbortController();

function draw() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  leave.abort();
  leave = new AbortController();
  const view = { server: currentServer(), params: new URLSearchParams(location.search), signal: leave.signal };
  const inside = session.status.account !== undefined && location.pathname !== "/setup";
  document.body.className = inside ? "inside" : "outside";
  patch(side, inside && sidebar());
  if (inside) drawPage(view);
  else drawEntrance();

  scrollTo(0, 0);
  // On a touch screen, focusing a text box would cover the page with the keyboard.
  const first = matchMedia("(pointer: coarse)").matches ? null : main.querySelector("[data-focus]");
  (first instanceof HTMLElement ? first : main).focus({ preventScroll: true });
}

/** @param {import("./core/navigation.js").View} view */
function drawPage(view) {
  const route = routes.find(({ path }) => path === location.pathname);
  const known = session.servers.some(({ name }) => name === view.server);
  const allowed = route && known && can(route.needs);
  follow(
    allowed && route.hearsGame
      ? { path: "events.stream", input: { server: view.server } }
      : { path: "activity.watch", input: {} },
  );
  document.title = [route?.title, session.servers.length > 1 && view.server, "sourcemod-mcp"].filter(Boolean).join(" · ");
  onShortcut("k", goTo, view.signal);

  if (allowed) show(main, tabs(), route.draw(view));
  else if (!route) show(main, deadEnd("There is no such page"));
  else if (!known) show(main, deadEnd(`There is no server named ${view.server}`));
  else show(main, deadEnd(`${route.title} is not open to your role`));
}

function drawEntrance() {
  follow(undefined);
  document.title = "sourcemod-mcp";
  show(main, location.pathname === "/setup" ? setupPage() : signInPage());
}

/** @param {string} reason */
function deadEnd(reason) {
  return empty(reason, h("a", { href: "/" }, "Go to the overview"));
}

applyTheme();
show(document.body, skip, side, h("div", { class: "stage" }, banner, main), toasts);
navigations.listen(draw);
sessionChanges.listen(navigations.publish);
outages.listen((reason) => patch(banner, reason && ["Reconnecting… ", h("span", {}, reason)]));
checkSession();
