import { tabs } from "./components/menu.js";
import { gameWarning } from "./components/pulse.js";
import { goTo, markServers, sidebar } from "./components/sidebar.js";
import { empty } from "./components/text.js";
import { toast, toasts } from "./components/toast.js";
import { forgetLayouts, misses } from "./core/aim.js";
import { endQueriesWith } from "./core/api.js";
import { h, patch, show } from "./core/dom.js";
import { follow, refreshes } from "./core/live.js";
import { currentServer, navigations } from "./core/navigation.js";
import { fleetChanges, pulseChanges, trouble, watchPulse } from "./core/pulse.js";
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
let outage = "";

function draw() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  leave.abort();
  leave = new AbortController();
  endQueriesWith(leave.signal);
  const view = { server: currentServer(), params: new URLSearchParams(location.search), signal: leave.signal };
  const inside = session.status.account !== undefined && location.pathname !== "/setup";
  document.body.className = inside ? "inside" : "outside";
  patch(side, inside && sidebar());
  if (inside) drawPage(view);
  else drawEntrance();
  drawWarnings();
  forgetLayouts();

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
  watchPulse(known ? view.server : "");
  document.title = [route?.title, session.servers.length > 1 && view.server, "sourcemod-mcp"].filter(Boolean).join(" · ");
  onShortcut("k", goTo, view.signal);

  if (allowed) show(main, tabs(), route.draw(view));
  else if (!route) show(main, deadEnd("There is no such page"));
  else if (!known) show(main, deadEnd(`There is no server named ${view.server}`));
  else show(main, deadEnd(`${route.title} is not open to your role`));
}

function drawEntrance() {
  follow(undefined);
  watchPulse("");
  show(toasts); // they were for whoever was signed in
  document.title = "sourcemod-mcp";
  show(main, location.pathname === "/setup" ? setupPage() : signInPage());
}

/** Says that sourcemod-mcp or the chosen game does not answer. */
function drawWarnings() {
  const server = document.body.className === "inside" ? currentServer() : "";
  const hearsGame = routes.some((route) => route.hearsGame && route.path === location.pathname);
  main.classList.toggle("unheard", hearsGame && trouble(server) !== undefined);
  patch(banner, outage ? ["Reconnecting… ", h("span", {}, outage)] : gameWarning(server));
  markServers(side);
}

/** @param {string} reason */
function deadEnd(reason) {
  return empty(reason, h("a", { href: "/" }, "Go to the overview"));
}

applyTheme();
show(document.body, skip, side, h("div", { class: "stage" }, banner, main), toasts);
navigations.listen(draw);
sessionChanges.listen(navigations.publish);
outages.listen((reason) => {
  outage = reason;
  drawWarnings();
});
fleetChanges.listen(drawWarnings);
pulseChanges.listen(drawWarnings);
pulseChanges.listen(() => trouble(currentServer()) || refreshes.publish());
misses.listen(() => toast("The page moved as you clicked, so nothing was done.", "warn").expire());
checkSession();
