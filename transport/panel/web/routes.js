/** @import { Path } from "#router" */
/** @import { IconName } from "./components/icon.js" */
/** @import { Child } from "./core/dom.js" */
/** @import { View } from "./core/navigation.js" */
import { activityPage } from "./pages/activity.js";
import { adminsPage } from "./pages/admins.js";
import { bansPage } from "./pages/bans.js";
import { consolePage } from "./pages/console.js";
import { errorsPage } from "./pages/errors.js";
import { eventsPage } from "./pages/events.js";
import { filesPage } from "./pages/files.js";
import { healthPage } from "./pages/health.js";
import { mapsPage } from "./pages/maps.js";
import { overviewPage } from "./pages/overview.js";
import { packagesPage } from "./pages/packages.js";
import { playersPage } from "./pages/players.js";
import { pluginsPage } from "./pages/plugins.js";
import { proceduresPage } from "./pages/procedures.js";
import { schedulesPage } from "./pages/schedules.js";
import { scratchPage } from "./pages/scratch.js";
import { settingsPage } from "./pages/settings.js";

/**
 * @typedef {object} Route
 * @property {string} path
 * @property {string} title
 * @property {Path} needs a role that may not call this does not see the page
 * @property {(view: View) => Child} draw
 * @property {boolean} [hearsGame] its stream is the game's events, not activity
 */

/**
 * An entry of the menu. Its pages are tabs of each other.
 * @typedef {object} Section
 * @property {string} title
 * @property {IconName} symbol
 * @property {Route[]} pages
 * @property {boolean} [startsGroup]
 */

/** @type {Section[]} */
export const sections = [
  {
    title: "Overview",
    symbol: "overview",
    pages: [{ path: "/", title: "Overview", needs: "get_live_state", draw: overviewPage, hearsGame: true }],
  },
  {
    title: "Players",
    symbol: "person",
    pages: [
      { path: "/players", title: "Players", needs: "find_player", draw: playersPage, hearsGame: true },
      { path: "/bans", title: "Bans", needs: "list_bans", draw: bansPage },
      { path: "/admins", title: "Admins", needs: "admins.list", draw: adminsPage },
    ],
  },
  {
    title: "Maps",
    symbol: "maps",
    pages: [{ path: "/maps", title: "Maps", needs: "list_maps", draw: mapsPage, hearsGame: true }],
  },
  {
    title: "Health",
    symbol: "health",
    pages: [
      { path: "/health", title: "Health", needs: "get_incidents", draw: healthPage, hearsGame: true },
      { path: "/errors", title: "Errors", needs: "get_errors", draw: errorsPage, hearsGame: true },
      { path: "/events", title: "Events", needs: "get_event_log", draw: eventsPage, hearsGame: true },
    ],
  },
  {
    title: "Console",
    symbol: "console",
    startsGroup: true,
    pages: [{ path: "/console", title: "Console", needs: "send_intent", draw: consolePage }],
  },
  {
    title: "Plugins",
    symbol: "plugins",
    pages: [
      { path: "/plugins", title: "Plugins", needs: "list_plugins", draw: pluginsPage },
      { path: "/packages", title: "Packages", needs: "packages.preview", draw: packagesPage },
      { path: "/scratch", title: "Scratch", needs: "run_scratch", draw: scratchPage },
    ],
  },
  {
    title: "Files",
    symbol: "folder",
    pages: [{ path: "/files", title: "Files", needs: "files.open", draw: filesPage }],
  },
  {
    title: "Schedules",
    symbol: "schedules",
    pages: [{ path: "/schedules", title: "Schedules", needs: "schedule.list", draw: schedulesPage }],
  },
  {
    title: "Activity",
    symbol: "activity",
    startsGroup: true,
    pages: [{ path: "/activity", title: "Activity", needs: "activity.list", draw: activityPage }],
  },
  {
    title: "Settings",
    symbol: "settings",
    pages: [
      { path: "/settings", title: "Settings", needs: "keys.list", draw: settingsPage },
      { path: "/procedures", title: "Procedures", needs: "procedures.list", draw: proceduresPage },
    ],
  },
];

export const routes = sections.flatMap(({ pages }) => pages);
