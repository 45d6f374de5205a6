/** @import { Input } from "#router" */
/** @import { Tone } from "../components/text.js" */
/** @import { Activity } from "../core/live.js" */
/** @import { View } from "../core/navigation.js" */
import { field, input, select } from "../components/form.js";
import { icon } from "../components/icon.js";
import { pageHeader } from "../components/layout.js";
import { badge, empty, pairs, time } from "../components/text.js";
import { timeline } from "../components/timeline.js";
import { query } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { activity } from "../core/live.js";
import { namedServer, remember } from "../core/navigation.js";
import { every } from "../core/pace.js";
import { can, session } from "../core/session.js";
import { inPersonsWords } from "../core/wording.js";
import { change } from "./activity/change.js";

/** @type {Record<string, Tone>} */
const tones = { ok: "good", failed: "bad", preview: "plain", refused: "warn", error: "bad", unknown: "warn" };

/** Each open diff costs a call, so older ones, and most of a burst, wait for a click. */
const diffsOpenAtOnce = 8;
const diffPeriodSeconds = 10;

/** @param {View} view */
export function activityPage(view) {
  const { params, signal } = view;
  const writes = session.procedures.filter(({ kind }) => kind === "mutation").map(({ path }) => path);
  const controls = {
    scope: select(
      [
        ["", `Only ${view.server}`],
        ["all", "All servers, and accounts"],
      ],
      params.get("scope") ?? "",
    ),
    account: input({ type: "search", placeholder: "Anyone", value: params.get("account") ?? "" }),
    procedure: select([["", "Any"], ...writes], params.get("procedure") ?? ""),
    outcome: select([["", "Any"], ...Object.keys(tones)], params.get("outcome") ?? ""),
  };
  const readFilter = () => ({
    server: controls.scope.value ? undefined : namedServer(),
    account: controls.account.value.trim() || undefined,
    procedure: controls.procedure.value || undefined,
    outcome: /** @type {Input<"activity.list">["outcome"]} */ (controls.outcome.value || undefined),
  });
  let filter = readFilter();
  let diffsToOpen = diffsOpenAtOnce;
  const allowDiffs = () => (diffsToOpen = diffsOpenAtOnce);
  every(diffPeriodSeconds, allowDiffs, signal);

  /** @type {Map<number, HTMLElement>} a row outlasts a new reading of its entry, since it loads its own diffs */
  const rows = new Map();
  every(diffPeriodSeconds, () => rows.forEach((element, id) => element.parentElement || rows.delete(id)), signal);
  const log = timeline(view, {
    page: (before) => query("activity.list", { ...filter, before }),
    row(entry) {
      const element = rows.get(entry.id) ?? row(entry, signal, () => diffsToOpen-- > 0);
      rows.set(entry.id, element);
      return element;
    },
    empty: () =>
      filter.account || filter.procedure || filter.outcome
        ? empty("Nothing matches")
        : empty("Nothing yet", "Each change that an agent or a person makes appears here."),
  });

  function onchange() {
    filter = readFilter();
    remember({ ...filter, scope: controls.scope.value });
    allowDiffs();
    log.reset();
  }

  activity.listen((entry) => {
    const keys = /** @type {(keyof typeof filter)[]} */ (Object.keys(filter));
    if (keys.some((key) => filter[key] && filter[key].toLowerCase() !== entry[key]?.toLowerCase())) return;
    log.add(entry);
  }, signal);

  return [
    pageHeader("Activity", "Who changed what, as it happens."),
    h(
      "section",
      { class: "card", "aria-label": "Activity log" },
      h(
        "header",
        { class: "filters", onchange },
        namedServer() && field("Show", controls.scope),
        field("Account", controls.account),
        field("Procedure", controls.procedure),
        field("Outcome", controls.outcome),
      ),
      log.element,
    ),
  ];
}

/** The row names its server already, and the rest are tokens that tell a person nothing. */
const unlistedFields = new Set(["server", "shown", "ticket", "upload"]);

const approvals = {
  pending: "The agent's user was asked to approve it.",
  approved: "The agent's user approved it.",
  declined: "The agent's user did not approve it.",
  unreachable: "It needed a person's approval, and the agent's client could not ask.",
};

/**
 * @param {Activity} entry
 * @param {AbortSignal} signal
 * @param {() => boolean} mayOpen
 */
function row(entry, signal, mayOpen) {
  const { at, procedure, outcome, reason, changes, server, skipped } = entry;
  const isAgent = entry.device.startsWith("agent-") || entry.device === "stdio";
  const fields = Object.entries(entry.input).filter(([key, value]) => !unlistedFields.has(key) && value !== "");
  return h(
    "li",
    { class: "activity" },
    h("span", { class: isAgent ? "avatar agent" : "avatar" }, icon(isAgent ? "agent" : "person")),
    h(
      "div",
      {},
      h(
        "p",
        { class: "title" },
        h("strong", {}, entry.keyName ?? (entry.account || "Not signed in")),
        h("span", { class: "mono" }, procedure),
        badge(tones[outcome] ?? "plain", outcome),
        h("span", { class: "hint" }, origin(entry), session.servers.length > 1 && server && ` · on ${server}`),
        time(at),
      ),
      fields.length > 0 && pairs(Object.fromEntries(fields)),
      reason && h("p", { class: `hint ${tones[outcome] ?? ""}` }, inPersonsWords(reason, procedure)),
      entry.approval && h("p", { class: "hint" }, approvals[entry.approval]),
      skipped && h("p", { class: "hint" }, `After ${counted(skipped, "refusal")} that came too fast to record.`),
      can("history.list") && changes.map((each) => change({ server, procedure, signal }, each, mayOpen())),
    ),
  );
}

/** @param {Activity} entry */
function origin({ device, account, address, schedule }) {
  if (schedule) return `by the schedule ${schedule}`;
  if (device.startsWith("agent-")) return `${account}'s key`;
  if (device === session.status.device) return "this browser";
  return device.startsWith("browser") || !device ? `a browser${address ? ` at ${address}` : ""}` : device;
}
