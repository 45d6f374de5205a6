/** @import { Output } from "#router" */
/** @import { Plugin } from "../plugins.js" */
import { rowButton } from "../../components/button.js";
import { ask, onServer, tell } from "../../components/dialog.js";
import { checkbox, field, input } from "../../components/form.js";
import { notice, output } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { mutate, succeeded } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { href } from "../../core/navigation.js";
import { notLoaded, statusOf, turnedOff, turnedOn, whenOn } from "./status.js";

/**
 * @param {string} server
 * @param {Plugin} plugin
 * @param {() => unknown} changed
 */
export function pluginButtons(server, plugin, changed) {
  const [file, status] = [plugin.file, statusOf(plugin)];
  /**
   * @param {string} label
   * @param {() => Promise<unknown>} act
   */
  const action = (label, act) => rowButton(label, file, () => act().finally(changed));

  if (file.startsWith("disabled/mcp_scratch_")) return h("a", { href: href("/scratch") }, "In Scratch");
  if (status === turnedOff) return action("Enable", () => load(server, file, true));
  if (status === turnedOn) return action("Turn off", () => turnOff(server, file));
  if (status === notLoaded) return [action("Load", () => load(server, file)), action("Turn off", () => turnOff(server, file))];
  return [
    status === "failed" ? action("Load", () => load(server, file)) : action("Reload", () => reload(server, file)),
    action("Unload", () => unload(server, file)),
  ];
}

/** @param {string} server */
export function loadByName(server) {
  const name = input({ required: true, class: "mono" });
  return ask({
    title: "Load a plugin",
    body: field("File", name, "Its path under the plugins folder, with or without .smx."),
    submit: "Load",
    action: () => load(server, name.value.trim()),
  });
}

/**
 * @param {string} server
 * @param {string} name
 * @param {boolean} [enable]
 */
async function load(server, name, enable) {
  const change = await mutate("load_plugin", { server, name, enable });
  if (isOnlyMoved(change)) toast(`Turned on ${whenOn(name)}, from the game's next start or map`);
  else report(server, change, `Loaded ${name}`);
}

/**
 * Whether the file was moved while the game did not answer.
 * @param {Output<"load_plugin">} change
 */
function isOnlyMoved({ ok, movedTo, via }) {
  return !ok && movedTo !== undefined && via === "none";
}

/**
 * @param {string} server
 * @param {string} name
 */
async function turnOff(server, name) {
  const change = await mutate("unload_plugin", { server, name, disable: true });
  if (!isOnlyMoved(change)) succeeded(change);
  toast(`Turned off ${name}${change.ok ? "" : ", from the game's next start or map"}`);
}

/**
 * @param {string} server
 * @param {string} name
 */
async function reload(server, name) {
  report(server, await mutate("reload_plugin", { server, name }), `Reloaded ${name}`);
}

/**
 * SourceMod neither lists nor logs a manual load that failed, so this is the one chance to read why.
 * @param {string} server
 * @param {Output<"load_plugin">} change
 * @param {string} done
 */
function report(server, { ok, error, data }, done) {
  if (ok) toast(done);
  else tell(`${data.name} does not run`, onServer(server), notice("bad", error), output(data.output));
}

/**
 * @param {string} server
 * @param {string} name
 */
function unload(server, name) {
  const disable = checkbox("Keep it off, by moving it to plugins/disabled");
  return ask({
    title: `Unload ${name}?`,
    body: [
      name === "mcp_bridge.smx" && notice("warn", "This is the bridge. Without it there are no events, and no link except RCON."),
      h("p", {}, "SourceMod loads it again at the next map change."),
      disable.element,
    ],
    submit: "Unload",
    danger: true,
    async action() {
      if (disable.checked()) await turnOff(server, name);
      else {
        succeeded(await mutate("unload_plugin", { server, name }));
        toast(`Unloaded ${name}`);
      }
    },
  });
}
