/** @import { Output } from "#router" */
/** @import { Child } from "../core/dom.js" */
/** @import { View } from "../core/navigation.js" */
import { rowButton } from "../components/button.js";
import { ask } from "../components/dialog.js";
import { input, valueOf } from "../components/form.js";
import { card, pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { actionsColumn, table } from "../components/table.js";
import { badge, empty, notice } from "../components/text.js";
import { toast } from "../components/toast.js";
import { mutate, query, succeeded } from "../core/api.js";
import { h, patch } from "../core/dom.js";
import { gameEvents } from "../core/live.js";
import { href } from "../core/navigation.js";
import { can } from "../core/session.js";
import { sentence } from "../core/wording.js";

/** @typedef {Output<"list_maps">} Maps */
/** @typedef {NonNullable<Maps["cycle"]>[number]} Entry */

/** @type {Record<string, () => Node>} */
const statusBadges = {
  missing: () => badge("bad", "not installed"),
  workshop: () => badge("plain", "from the Workshop"),
  unknown: () => badge("warn", "not checked"),
};

/** @param {View} view */
export function mapsPage(view) {
  const { server } = view;
  /** @type {Maps} */
  let found = { maps: [] };
  let typed = "";
  const { element, reload, refresh } = resource(view, {
    load: () => query("list_maps", { server }),
    render(latest) {
      found = latest;
      return draw();
    },
  });
  gameEvents.listen(({ action }) => action === "map_start" && refresh(), view.signal);

  /** @returns {Child} */
  function draw() {
    return [
      found.current && h("p", {}, "Now playing ", h("strong", { class: "mono" }, found.current)),
      missingNotice(found),
      found.unread?.map((text) => notice("warn", sentence(text))),
      found.notes?.map((text) => notice("plain", sentence(text))),
      h("div", { class: "maps", "data-key": "lists" }, cycleCard(), installedCard()),
    ];
  }

  /** @param {string} map */
  const isCurrent = (map) => map.toLowerCase() === found.current?.toLowerCase();

  /** @param {string} map */
  const label = (map) => [h("span", { class: "mono" }, map), " ", isCurrent(map) && badge("good", "playing"), " "];

  /**
   * @param {string} map
   * @param {string} subject
   */
  const playButton = (map, subject) => rowButton("Play", subject, () => play(server, map).finally(reload));

  function cycleCard() {
    const { cycle, cycleFile, cyclePath } = found;
    const edit = cyclePath && can("files.open") && h("a", { href: href("/files", { path: cyclePath }) }, "Edit the cycle");
    const rows = () =>
      table(cycle ?? [], ({ line, map }) => `${line} ${map}`, [
        { title: "Line", className: "number", cell: ({ line }) => h("span", { class: "muted" }, line) },
        { title: "Map", className: "grow", cell: (entry) => [label(entry.map), statusBadges[entry.status]?.(), advice(entry)] },
        can("moderate") &&
          actionsColumn(({ map, line, status }) => status !== "missing" && playButton(map, `${map} of line ${line}`)),
      ]);
    return card(
      { title: "Map cycle", actions: [cycleFile && h("span", { class: "hint mono" }, cycleFile), edit] },
      cycle?.length ? rows() : empty(cycle ? "The file lists no map." : "No map cycle was read."),
    );
  }

  function installedCard() {
    /** @param {Event} event */
    function oninput(event) {
      typed = valueOf(event);
      patch(element, draw());
    }
    const filter = input({
      type: "search",
      class: "small",
      "aria-label": "Find a map",
      placeholder: "Find a map",
      value: typed,
      oninput,
    });
    const wanted = typed.trim().toLowerCase();
    const inCycle = new Set(found.cycle?.map(({ map }) => map.toLowerCase()));
    const shown = found.maps.filter((map) => map.toLowerCase().includes(wanted));
    const rows = () =>
      table(shown, (map) => map, [
        {
          title: "Map",
          className: "grow",
          cell: (map) => [label(map), inCycle.has(map.toLowerCase()) && badge("plain", "in the cycle")],
        },
        can("moderate") && actionsColumn((map) => playButton(map, map)),
      ]);
    return card(
      { title: `Installed (${found.maps.length})`, actions: filter },
      shown.length > 0 ? rows() : empty(wanted ? "No map has that in its name" : "No map was found"),
    );
  }

  return [pageHeader("Maps", "What is installed, and what the server plays in turn."), h("div", { class: "stack" }, element)];
}

/** @param {Maps} found */
function missingNotice({ missing }) {
  if (!missing) return undefined;
  const count = missing.length === 1 ? "One map of the cycle is" : `${missing.length} maps of the cycle are`;
  return notice("bad", `${count} not installed: ${missing.join(", ")}.`);
}

/** @param {Entry} entry */
function advice({ nearest, warning }) {
  return [
    nearest && h("p", { class: "hint" }, `Did you mean ${nearest}?`),
    warning && h("p", { class: "hint" }, sentence(warning)),
  ];
}

/**
 * This dialog asks, so the gate need not.
 * @param {string} server
 * @param {string} map
 */
function play(server, map) {
  return ask({
    title: `Change to ${map}?`,
    body: h("p", {}, "The round ends at once, and everyone reconnects."),
    submit: "Change map",
    danger: true,
    async action() {
      succeeded(await mutate("moderate", { server, action: "change_map", map, confirm: true }));
      toast(`The map is now ${map}`);
    },
  });
}
