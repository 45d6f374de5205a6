/** @import { Path } from "#router" */
/** @import { IconName } from "./components/icon.js" */
/** @import { Child } from "./core/dom.js" */
/** @import { View } from "./core/navigation.js" */
import { activityPage } from "./pages/activity.js";
import { consolePage } from "./pages/console.js";
import { errorsPage } from "./pages/errors.js";
import { eventsPage } from "./pages/events.js";
import { filesPage } from "./pages/files.js";
import { overviewPage } from "./pages/overview.js";
import { pluginsPage } from "./pages/plugins.js";
import { proceduresPage } from "./pages/procedures.js";
import { scratchPage } from "./pages/scratch.js";
import { settingsPage } from "./pages/settings.js";

/**
 * @typedef {object} Route
 * @property {string} path
 * @property {string} title
 * @property {IconName} symbol
 * @property {Path} needs a role that may not call this does not see the page
 * @property {(view: View) => Child} draw
 * @property {boolean} [hearsGame] its stream is the game's events, not activity
 * @property {boolean} [startsGroup]
 */

/** @type {Route[]} */
export const routes = [
  { path: "/", title: "Overview", symbol: "overview", needs: "get_live_state", draw: overviewPage, hearsGame: true },
  { path: "/console", title: "Console", symbol: "console", needs: "send_intent", draw: consolePage },
  { path: "/plugins", title: "Plugins", symbol: "plugins", needs: "list_plugins", draw: pluginsPage },
  { path: "/files", title: "Files", symbol: "folder", needs: "files.open", draw: filesPage },
  { path: "/scratch", title: "Scratch", symbol: "scratch", needs: "run_scratch", draw: scratchPage },
  {
    path: "/errors",
    title: "Errors",
    symbol: "errors",
    needs: "get_errors",
    draw: errorsPage,
    hearsGame: true,
    startsGroup: true,
  },
  { path: "/events", title: "Events", symbol: "events", needs: "get_event_log", draw: eventsPage, hearsGame: true },
  { path: "/activity", title: "Activity", symbol: "activity", needs: "activity.list", draw: activityPage },
  {
    path: "/procedures",
    title: "Procedures",
    symbol: "procedures",
    needs: "procedures.list",
    draw: proceduresPage,
    startsGroup: true,
  },
  { path: "/settings", title: "Settings", symbol: "settings", needs: "keys.list", draw: settingsPage },
];
