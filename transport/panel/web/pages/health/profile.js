/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
/** @import { Topic } from "../../core/topic.js" */
import { button } from "../../components/button.js";
import { select } from "../../components/form.js";
import { card } from "../../components/layout.js";
import { notice } from "../../components/text.js";
import { messageOf, mutate } from "../../core/api.js";
import { h, patch } from "../../core/dom.js";
import { every } from "../../core/pace.js";
import { sessionChanges } from "../../core/session.js";
import { topic } from "../../core/topic.js";
import { profileReport } from "./profile-report.js";

/** @typedef {{ began: Date, seconds: number, result?: Output<"profile">, failure?: string }} Run */

/**
 * Each server's last profile. It outlives the page, so that the user can open a callback's source and come back.
 * @type {Map<string, Run>}
 */
const runs = new Map();
sessionChanges.listen(() => runs.clear());

const runChanges = /** @type {Topic<void>} */ (topic());

/** @type {[string, string][]} */
const lengths = [
  ["5", "5 seconds"],
  ["10", "10 seconds"],
  ["30", "30 seconds"],
  ["120", "2 minutes"],
];

/** @param {View} view */
export function profiler({ server, signal }) {
  const length = select(lengths, "10", { "aria-label": "Length of the profile", class: "small" });
  const body = h("div", { class: "profile" });
  const element = card(
    { title: "What makes it lag?", actions: [length, button("Profile", start, { class: "small primary" })] },
    body,
  );

  async function start() {
    element.scrollIntoView({ block: "nearest" });
    if (isRunning(runs.get(server))) return;
    /** @type {Run} */
    const run = { began: new Date(), seconds: Number(length.value) };
    runs.set(server, run);
    runChanges.publish();
    try {
      run.result = await mutate("profile", { server, seconds: run.seconds });
    } catch (error) {
      run.failure = messageOf(error);
    }
    runChanges.publish();
  }

  const draw = () => patch(body, describe(runs.get(server)));
  runChanges.listen(draw, signal);
  every(0.25, () => isRunning(runs.get(server)) && draw(), signal);
  draw();
  return { element, start };
}

/** @param {Run | undefined} run */
function isRunning(run) {
  return run !== undefined && !run.result && !run.failure;
}

/** @param {Run | undefined} run */
function describe(run) {
  if (!run)
    return h(
      "p",
      { class: "muted" },
      "A profile times every plugin while the game plays on. Take one while it lags, for longer than the time between two hitches.",
    );
  if (run.failure) return h("div", { role: "alert" }, notice("bad", run.failure));
  if (run.result) return profileReport(run.result, run.began);
  const passed = (Date.now() - run.began.getTime()) / 1000;
  const left = Math.ceil(run.seconds - passed);
  return h(
    "label",
    { class: "countdown" },
    left > 0 ? `Timing the plugins: ${left} s left` : "Waiting for the game's report…",
    h("progress", { max: run.seconds, value: left > 0 && passed }),
  );
}
