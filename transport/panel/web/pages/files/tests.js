/** @import { Output } from "#router" */
/** @import { Topic } from "../../core/topic.js" */
/** @import { View } from "../../core/navigation.js" */
import { tellFromAfar } from "../../components/away.js";
import { button } from "../../components/button.js";
import { icon } from "../../components/icon.js";
import { card } from "../../components/layout.js";
import { badge, empty, notice, output } from "../../components/text.js";
import { lasting, messageOf, mutate, query } from "../../core/api.js";
import { h, patch } from "../../core/dom.js";
import { baseName, counted } from "../../core/format.js";
import { currentServer, href } from "../../core/navigation.js";
import { topic } from "../../core/topic.js";
import { unsavedNotice } from "./apply.js";
import { keptBuffer } from "./buffers.js";

/** @typedef {Output<"run_tests">} Report */
/** @typedef {{ source: string, report?: Report, failure?: string }} TestFile neither is set until it has run */
/** @typedef {{ path: string, files: TestFile[], ended: boolean }} Run */

/**
 * Each server's last run. It stays beside the editor while the user goes from one failing line to the next.
 * @type {Map<string, Run>}
 */
const runs = new Map();
const updates = /** @type {Topic<void>} */ (topic());

/**
 * Runs the tests that a file is, or that its plugin has.
 * @param {string} server
 * @param {string} path
 */
export async function runTests(server, path) {
  const { sources } = await query("plugins.tests_of", { server, path }, lasting);
  /** @type {Run} */
  const run = { path, files: sources.map((source) => ({ source })), ended: false };
  runs.set(server, run);
  for (const file of run.files) {
    updates.publish();
    await mutate("run_tests", { server, path: file.source }).then(
      (report) => (file.report = report),
      (error) => (file.failure = messageOf(error)),
    );
    if (runs.get(server) !== run) return; // it was closed, or another has begun
  }
  run.ended = true;
  updates.publish();
  if (location.pathname !== "/files" || currentServer() !== server) tellFromAfar(server, verdict(run), ["/files", { path }]);
}

/**
 * The last run's results, if there are any.
 * @param {View} view
 */
export function testResults({ server, params, signal }) {
  const element = h("div", { class: "tests" });

  /** @param {Run} run */
  async function again({ path }) {
    const open = keptBuffer(server, params.get("path") ?? "");
    if (!open?.isEdited() || (await open.save())) await runTests(server, path);
  }

  function close() {
    runs.delete(server);
    draw();
  }

  function draw() {
    const run = runs.get(server);
    const actions = run && [
      run.ended && button("Run again", () => again(run), { class: "small" }),
      button(icon("close"), close, { class: "small quiet", "aria-label": "Close the tests", "data-key": "close" }),
    ];
    patch(element, run && card({ title: "Tests", actions, className: "scrolling" }, body(server, run)));
  }

  draw();
  updates.listen(() => {
    const appears = element.childElementCount === 0;
    draw();
    if (appears) element.scrollIntoView({ block: "nearest" }); // on a phone it is below the editor
  }, signal);
  return element;
}

/** @param {Run} run */
function verdict({ path, files }) {
  const passed = files.reduce((sum, { report }) => sum + (report?.passed ?? 0), 0);
  const failed = files.reduce((sum, { report }) => sum + (report?.failed ?? 0), 0);
  if (files.length === 0) return { ok: false, summary: `${baseName(path)} has no tests` };
  if (failed > 0) return { ok: false, summary: `${failed} of ${counted(passed + failed, "test")} failed.` };
  if (files.every(({ report }) => report?.ok)) return { ok: true, summary: `${counted(passed, "test")} passed.` };
  return { ok: false, summary: passed > 0 ? `${counted(passed, "test")} passed, but not all were run.` : "No test was run." };
}

/**
 * @param {string} server
 * @param {Run} run
 */
function body(server, run) {
  const { ok, summary } = verdict(run);
  if (run.files.length === 0) {
    const name = baseName(run.path).replace(/\.\w+$/, "_test.sp");
    return empty(summary, `A test is a "public void Test_Name()" in a file such as ${name}.`);
  }
  return h(
    "div",
    { class: "stack" },
    h("div", { role: "status" }, run.ended ? notice(ok ? "good" : "bad", summary) : notice("plain", "Running in the live game…")),
    run.ended && unsavedNotice(server),
    run.files.map(fileResults),
  );
}

/** @param {TestFile} file */
function fileResults({ source, report, failure }) {
  // A report's own error only sums up its failed tests, unless the run was cut short or found none.
  const problem = failure ?? (report?.error?.match(/^\d+ of /) ? undefined : report?.error);
  return h(
    "div",
    { "data-key": source },
    h("h3", {}, h("a", { class: "mono", href: href("/files", { path: source }) }, baseName(source))),
    problem && h("p", { class: "bad" }, problem),
    !report && !failure && h("p", { class: "hint" }, "Waiting…"),
    h(
      "ul",
      {},
      report?.tests.map(result),
      report?.compile?.errors.map(({ message, file, line }) => h("li", {}, h("p", {}, place(file, line), " ", message))),
    ),
    report?.note && h("p", { class: "hint" }, report.note),
  );
}

/** @param {Report["tests"][number]} test */
function result({ name, ok, message, file, line, stack, output: printed }) {
  return h(
    "li",
    {},
    h("div", { class: "title" }, badge(ok ? "good" : "bad", ok ? "passed" : "failed"), h("span", { class: "mono" }, name)),
    !ok && h("p", {}, place(file, line), " ", message),
    output(stack?.join("\n")),
    output(printed),
  );
}

/**
 * @param {string | undefined} path
 * @param {number | undefined} line
 */
function place(path, line) {
  return path && line ? h("a", { class: "mono", href: href("/files", { path, line }) }, `${baseName(path)}:${line}`) : undefined;
}
