/** @import { Output } from "#router" */
/** @import { Child } from "../core/dom.js" */
/** @import { View } from "../core/navigation.js" */
import { button, rowButton } from "../components/button.js";
import { ask } from "../components/dialog.js";
import { pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { badge, empty, notice } from "../components/text.js";
import { mutate, query } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { activity } from "../core/live.js";
import { session } from "../core/session.js";
import { editSchedule } from "./schedules/editor.js";
import { jobOf } from "./schedules/jobs.js";
import { runSummary, showRuns } from "./schedules/runs.js";
import { serversInWords, unwrap } from "./schedules/servers.js";
import { cronInWords, dueTime } from "./schedules/times.js";

/** @typedef {Output<"schedule.list">["schedules"][number]} Schedule */

/** @param {View} view */
export function schedulesPage(view) {
  /** @type {Schedule[]} */
  let listed = [];
  const { element, reload, refresh } = resource(view, {
    pollSeconds: 5, // a run that is skipped or missed leaves no activity
    load: () => query("schedule.list", {}),
    /** @returns {Child} */
    render({ schedules }) {
      listed = schedules;
      if (schedules.length > 0) return schedules.map((schedule) => entry(schedule, edit, reload));
      return h("div", { class: "card" }, empty("No schedules", "Restart every night, change the map or repeat a message."));
    },
  });
  /** @param {Schedule} [schedule] */
  const edit = (schedule) => editSchedule(view, listed, schedule).finally(reload);
  activity.listen(
    ({ procedure, schedule }) => (schedule || /^(schedule|keys|accounts)\./.test(procedure)) && refresh(),
    view.signal,
  );

  const whose = session.status.account?.role === "admin" ? "Jobs" : "Your jobs";
  return [
    pageHeader(
      "Schedules",
      `${whose} that run by themselves, as long as sourcemod-mcp is running.`,
      button("New schedule…", () => edit(), { class: "primary" }),
    ),
    h("div", { class: "stack" }, element),
  ];
}

/**
 * @param {Schedule} schedule
 * @param {(schedule: Schedule) => unknown} edit
 * @param {() => unknown} changed
 */
function entry(schedule, edit, changed) {
  const { name, lastRun, missed = 0, lastMissed, account, key } = schedule;
  const call = unwrap(schedule);
  const job = jobOf(call);
  const isEditable = account === session.status.account?.name && job.isOffered(call);
  /** @type {(label: string, ...value: Child[]) => Child} */
  const fact = (label, ...value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  return h(
    "section",
    { class: "card schedule", "aria-label": name, "data-key": name },
    h(
      "header",
      {},
      h("h2", {}, name),
      h(
        "div",
        { class: "actions" },
        rowButton("History", `of ${name}`, () => showRuns(name)),
        isEditable && rowButton("Edit", name, () => edit(schedule)),
        rowButton("Delete", name, () => remove(name).finally(changed)),
      ),
    ),
    h(
      "dl",
      {},
      fact(
        "Job",
        h("p", {}, job.inWords(call), session.servers.length > 1 && serversInWords(call.servers)),
        h("p", { class: "hint" }, key ? `As ${account}'s key ${key}` : `As ${account}`),
      ),
      fact(
        "When",
        h("p", {}, cronInWords(schedule.cron), " ", schedule.onlyWhenEmpty && badge("plain", "only when empty")),
        h("p", { class: "hint" }, schedule.timezone ?? "The time zone of the machine"),
      ),
      fact("Next run", dueTime(schedule.nextRun)),
      fact("Last run", lastRun ? runSummary(lastRun) : h("span", { class: "muted" }, "None yet")),
    ),
    lastMissed &&
      h("div", {}, notice("warn", h("span", {}, `${counted(missed, "run")} missed, the last on `, dueTime(lastMissed), "."))),
  );
}

/** @param {string} name */
function remove(name) {
  return ask({
    title: `Delete the schedule ${name}?`,
    body: h("p", {}, "It will not run again. A run that has begun goes on."),
    server: false,
    submit: "Delete schedule",
    danger: true,
    action: () => mutate("schedule.set", { name, delete: true }),
  });
}
