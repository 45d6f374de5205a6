/** @import { Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
/** @import { View } from "../../core/navigation.js" */
/** @import { Outcome } from "./outcome.js" */
import { tellFromAfar } from "../../components/away.js";
import { button } from "../../components/button.js";
import { ask, onServer } from "../../components/dialog.js";
import { field, input } from "../../components/form.js";
import { card } from "../../components/layout.js";
import { notice } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { ApiError, messageOf, mutate } from "../../core/api.js";
import { h, show } from "../../core/dom.js";
import { bytes } from "../../core/format.js";
import { dropZone, fileChooser } from "./choose.js";
import { outcomeOf } from "./outcome.js";
import { previewOf, titleOf } from "./preview.js";
import { progressBar, withProgress } from "./progress.js";
import { sendFile } from "./upload.js";

/**
 * A release on its way from the user's choice to its install.
 * @typedef {object} Job
 * @property {string} label
 * @property {{ upload?: string, url?: string, name?: string }} release
 * @property {AbortController} life aborting it discards the upload
 * @property {boolean} [installing] it then goes on, whatever the user does
 */

/** @type {Map<string, Outcome>} each server's last outcome, if it came after the page was left */
const unseen = new Map();

/**
 * The top of the page: where a release is chosen, previewed and installed, and where each change reports.
 * @param {View} view
 * @param {() => unknown} changed
 */
export function installer({ server, signal }, changed) {
  const stage = h("div", { class: "stack" });
  const chooser = fileChooser(fromFile);
  /** @type {Job | undefined} */
  let job;

  /** @param {Child} [above] */
  function rest(above) {
    job?.life.abort();
    job = undefined;
    const choices = [
      button("Choose a file…", () => chooser.open(), { class: "primary" }),
      button("From an address…", fromAddress),
    ];
    show(stage, above, dropZone(fromFile, choices));
  }

  /**
   * @param {Job} mine
   * @param {string} title
   * @param {Child} content
   * @param {Child} [actions]
   */
  function draw(mine, title, content, actions) {
    if (job !== mine) return;
    const cancel = !mine.installing && button("Cancel", () => rest());
    const footer = cancel && h("footer", { class: "actions" }, cancel, actions);
    show(stage, card({ title, actions: onServer(server) }, h("div", { class: "stack padded" }, content), footer));
    stage.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} label
   * @param {Job["release"]} release
   */
  function begin(label, release) {
    if (job?.installing) throw new Error(`${job.label} is still being installed.`);
    job?.life.abort();
    return (job = { label, release, life: new AbortController() });
  }

  /**
   * @param {File} file
   * @param {string} [name] of the package that it upgrades
   */
  async function fromFile(file, name) {
    const mine = begin(file.name, { name });
    const bar = progressBar();
    /** @param {number} done */
    const sent = (done) => bar.set({ done, total: file.size, message: `sent ${bytes(done)} of ${bytes(file.size)}` });
    sent(0);
    draw(mine, `Uploading ${file.name}`, bar.element);
    await sendFile(server, file, mine.life.signal, sent).then(
      (id) => preview(Object.assign(mine, { release: { name, upload: id } })),
      (error) => fail(mine, error),
    );
  }

  async function fromAddress() {
    const address = input({ required: true, type: "url", class: "mono", placeholder: "https://example.com/shop-1.2.zip" });
    const url = await ask({
      title: "Install from an address",
      body: field("Address", address, "Of a .zip, .tar.gz or .smx file, over HTTPS. sourcemod-mcp downloads it."),
      submit: "Preview",
      action: () => address.value.trim(),
    });
    if (url) await preview(begin(url.replace(/[?#].*/, "").replace(/.*\/(?=.)/, ""), { url }));
  }

  /**
   * @param {Job} mine
   * @param {Child} [why] it is shown again
   */
  async function preview(mine, why) {
    if (job !== mine) return;
    const bar = progressBar();
    draw(mine, `Checking ${mine.label}`, bar.element);
    try {
      const shown = await withProgress(server, bar, (ticket) => mutate("packages.preview", { server, ...mine.release, ticket }));
      const doubtful = shown.needs.some(({ state }) => state === "missing");
      const label = `${shown.replaces ? "Upgrade" : "Install"}${doubtful ? " anyway" : ""}`;
      const go = shown.ok && button(label, () => install(mine, shown), { class: doubtful ? "danger" : "primary" });
      draw(mine, titleOf(shown), [why, previewOf(shown)], [renamer(mine, shown.name), go]);
    } catch (error) {
      const needsName = error instanceof ApiError && /^name: |: give name/.test(error.original);
      if (needsName) draw(mine, `${mine.label} needs a name`, notice("warn", error.message), renamer(mine, ""));
      else fail(mine, error);
    }
  }

  /**
   * @param {Job} mine
   * @param {string} now
   */
  function renamer(mine, now) {
    return button("Name it…", async () => {
      const name = input({ required: true, value: now });
      const body = field("Name", name, "Under the name of an installed package, it takes that one's place.");
      const chosen = await ask({ title: "Name this package", body, submit: "Preview", action: () => name.value.trim() });
      if (chosen) await preview(Object.assign(mine, { release: { ...mine.release, name: chosen } }));
    });
  }

  /**
   * @param {Job} mine
   * @param {Output<"packages.preview">} shown
   */
  async function install(mine, shown) {
    const bar = progressBar();
    mine.installing = true;
    draw(mine, `Installing ${mine.label}`, bar.element);
    const send = (/** @type {string} */ ticket) =>
      mutate("packages.install", { server, ...mine.release, shown: shown.shown, ticket });
    const [done] = await Promise.allSettled([withProgress(server, bar, send)]);
    mine.installing = false;
    if (done.status === "fulfilled" && done.value.outdated && !signal.aborted) {
      return preview(
        mine,
        notice("warn", "Nothing was installed, because something changed after the preview. This is how it is now."),
      );
    }
    // The upload is kept, so that a game that was down costs no second one.
    if (done.status === "rejected" && !signal.aborted) {
      const retry = button("Preview again", () => preview(mine), { class: "primary" });
      return draw(mine, mine.label, notice("bad", messageOf(done.reason)), retry);
    }
    mine.life.abort();
    const name = [shown.name, shown.version].filter(Boolean).join(" ");
    const result = done.status === "fulfilled" ? done.value : { ok: false, error: messageOf(done.reason) };
    return report(outcomeOf(result, `${name} is installed.`, `${name} is not installed`));
  }

  /**
   * @param {Job} mine
   * @param {unknown} error
   */
  function fail(mine, error) {
    if (job === mine) rest(notice("bad", `${mine.label}: ${messageOf(error)}`));
  }

  /** @param {Outcome} outcome */
  async function report(outcome) {
    if (signal.aborted) {
      unseen.set(server, outcome);
      tellFromAfar(server, outcome, ["/packages", {}]);
      return;
    }
    // A removal or an undo must not take away a release that is being looked at.
    if (job && !job.life.signal.aborted) stage.prepend(outcome.element);
    else rest(outcome.element);
    outcome.element.scrollIntoView({ block: "nearest" });
    await changed();
  }

  signal.addEventListener("abort", () => {
    if (job?.installing) return;
    if (job) toast(`${job.label} was not installed, as you left the page.`, "warn").expire();
    rest();
  });
  rest(unseen.get(server)?.element);
  unseen.delete(server);
  return { element: h("div", {}, chooser.element, stage), upgrade: chooser.open, report };
}
