/** @import { View } from "../../core/navigation.js" */
/** @import { Schedule } from "../schedules.js" */
/** @import { Job } from "./jobs.js" */
import { ask, gated } from "../../components/dialog.js";
import { checkbox, field, input, select } from "../../components/form.js";
import { notice } from "../../components/text.js";
import { mutate, query } from "../../core/api.js";
import { h, show } from "../../core/dom.js";
import { jobOf, jobs } from "./jobs.js";
import { serverFields, unwrap, wrap } from "./servers.js";
import { whenFields } from "./when.js";

const confirmWording = { title: "Run this each time, without asking again?", submit: "Schedule it" };

/**
 * Asks for a new schedule, or for changes to one, and saves it.
 * @param {View} view
 * @param {Schedule[]} listed
 * @param {Schedule} [old]
 */
export function editSchedule({ server, signal }, listed, old) {
  const oldCall = old && unwrap(old);
  const offered = jobs.filter((job) => job.isOffered());
  const choice = select(
    offered.map(({ title }) => title),
    oldCall && jobOf(oldCall).title,
  );
  const job = () => /** @type {Job} */ (offered[choice.selectedIndex]);
  const jobBox = h("div", { class: "form" });
  const places = serverFields(oldCall ?? { servers: [server] });
  const when = whenFields(old?.cron ?? job().cron, old ? (old.timezone ?? "") : Intl.DateTimeFormat().resolvedOptions().timeZone);
  const whenEmpty = checkbox("Only when nobody is playing");
  const name = input({ required: true, maxlength: 64, readonly: Boolean(old), value: old?.name });
  whenEmpty.check(Boolean(old?.onlyWhenEmpty));

  /** @param {string} wanted */
  const isTaken = (wanted) => Boolean(named(listed, wanted));
  /** What the user has set stays when they choose another job. */
  const touched = new Set();
  for (const part of [when.element, whenEmpty.element, name]) part.addEventListener("input", () => touched.add(part));

  function drawJob() {
    const fields = job().fields(server, oldCall && jobOf(oldCall) === job() ? oldCall : undefined);
    show(jobBox, fields.element);
    if (old) return fields.read;
    if (!touched.has(when.element)) when.set(job().cron);
    if (!touched.has(whenEmpty.element)) whenEmpty.check(Boolean(job().waitsForEmpty));
    if (!touched.has(name)) name.value = job().name;
    for (let n = 2; !touched.has(name) && isTaken(name.value); n++) name.value = `${job().name} ${n}`;
    return fields.read;
  }
  let readCall = drawJob();
  choice.addEventListener("change", () => (readCall = drawJob()));

  async function save() {
    const schedule = { name: name.value, ...wrap(readCall(), places.read()), ...when.read(), onlyWhenEmpty: whenEmpty.checked() };
    const saved = await gated(
      { signal, server: "server" in schedule ? schedule.server : false },
      async (confirmation) => {
        await refuseOverwrite(schedule.name, old);
        return mutate("schedule.set", { ...schedule, ...confirmation });
      },
      confirmWording,
    );
    if (!saved) throw new Error("It was not confirmed, so nothing was saved.");
    return saved;
  }

  const takeover =
    old?.key &&
    notice(
      "warn",
      `The key ${old.key} made this schedule. If you save it, you take it over: it runs as you, and no longer ends with that key.`,
    );
  return ask({
    title: old ? `Edit ${old.name}` : "New schedule",
    body: [takeover, field("Job", choice), jobBox, places.element, when.element, whenEmpty.element, field("Name", name)],
    server: false,
    submit: "Save",
    action: save,
  });
}

/**
 * @param {Schedule[]} schedules
 * @param {string} name
 */
function named(schedules, name) {
  return schedules.find((each) => each.name.toLowerCase() === name.trim().toLowerCase());
}

/**
 * schedule.set replaces whatever has the name, so this throws unless that is what the user has seen.
 * @param {string} name
 * @param {Schedule} [seen]
 */
async function refuseOverwrite(name, seen) {
  const now = named((await query("schedule.list", {})).schedules, name);
  if (now && !seen) throw new Error("There is already a schedule of that name.");
  if (seen && !now) throw new Error("Nothing was saved: this schedule has been deleted meanwhile.");
  if (seen && now && definition(seen) !== definition(now)) {
    throw new Error("Nothing was saved: this schedule has been changed meanwhile. Cancel, and start again from how it is now.");
  }
}

/**
 * A schedule without what its runs change, as a text to compare.
 * @param {Schedule} schedule
 */
function definition({ cron, timezone, tool, arguments: given, server, onlyWhenEmpty, account, key }) {
  return JSON.stringify([cron, timezone, tool, given, server, onlyWhenEmpty, account, key]);
}
