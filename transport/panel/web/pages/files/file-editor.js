/** @import { Output } from "#router" */
/** @import { View } from "../../core/navigation.js" */
/** @import { buffer } from "./buffer.js" */
import { tellFromAfar } from "../../components/away.js";
import { button } from "../../components/button.js";
import { ask } from "../../components/dialog.js";
import { resource } from "../../components/resource.js";
import { badge, shortcut } from "../../components/text.js";
import { toast } from "../../components/toast.js";
import { ApiError, hasCode, messageOf, mutate, query } from "../../core/api.js";
import { h, show } from "../../core/dom.js";
import { baseName } from "../../core/format.js";
import { onWrite, refreshes } from "../../core/live.js";
import { href, navigate } from "../../core/navigation.js";
import { onShortcut } from "../../core/shortcut.js";
import { applierOf, isSource, isTest, notApplied } from "./apply.js";
import { bufferOf, forget, keptBuffer } from "./buffers.js";
import { pager } from "./pager.js";
import { runTests } from "./tests.js";

/** @typedef {ReturnType<typeof buffer>} Buffer */

/** @type {WeakMap<Buffer, () => void>} ends the hold on each buffer whose report nobody has seen */
const unseen = new WeakMap();

/**
 * @param {View} view
 * @param {string} path
 */
export function fileEditor(view, path) {
  // Once it is open, the buffer follows the disk itself, and no failed reload may take the editor away.
  const opened = new AbortController();
  const { element } = resource(
    { signal: AbortSignal.any([view.signal, opened.signal]) },
    {
      load: () => openFile(view.server, path),
      render(file) {
        opened.abort();
        const isLog = file?.readOnly && path.endsWith(".log") && !view.params.has("line");
        return file && !isLog ? bench(view, bufferOf(view.server, file)) : pager(view, path);
      },
    },
  );
  return h("section", { class: "card bench", "aria-label": "Editor" }, element);
}

/**
 * Unsaved edits open even if their file no longer does, as when someone has deleted it.
 * @param {string} server
 * @param {string} path
 * @returns {Promise<Output<"files.open"> | undefined>} undefined for a file that can only be read in pages
 */
async function openFile(server, path) {
  try {
    return keptBuffer(server, path)?.base() ?? (await query("files.open", { server, path }));
  } catch (error) {
    const [encoding] = (error instanceof ApiError && /(?<=with the encoding )utf-16[lb]e/.exec(error.original)) || [];
    if (encoding) return query("files.open", { server, path, encoding });
    if (hasCode(error, "PAYLOAD_TOO_LARGE") || (hasCode(error, "BAD_REQUEST") && path.endsWith(".log"))) return undefined;
    throw error;
  }
}

/**
 * @param {View} view
 * @param {Buffer} open
 */
function bench(view, open) {
  const { server, params, signal } = view;
  const { path, pane, results, sync } = open;
  const { readOnly, inWorkspace, root } = open.base();
  const name = baseName(path);
  const apply = applierOf(open.base());

  /** @type {import("../../components/build.js").Jump} */
  const jump = (to, line) => (to === path ? pane.goTo(line) : navigate(href("/files", { path: to, line })));

  function save() {
    return open.save().catch((error) => Promise.reject(new Error(`${name} is not saved: ${messageOf(error)}`)));
  }

  async function saveAndApply() {
    show(results); // the last report must not pass for this one's
    const release = open.hold();
    const applied = await save()
      .then((saved) => (saved ? apply?.(view, path, jump) : undefined))
      .catch((error) => notApplied(messageOf(error), "bad"));
    pane.mark(applied?.lines ?? []);
    show(results, applied?.report);
    if (!applied || results.isConnected) return release();
    unseen.get(open)?.();
    unseen.set(open, release);
    return tellFromAfar(server, { ok: applied.ok, summary: `${name}: ${applied.summary}` }, ["/files", { path }]);
  }

  const saver = button(["Save", shortcut("S")], async () => (await save()) && toast(`Saved ${name}`));
  const applier = apply && button(["Save and apply", shortcut("↵")], saveAndApply, { class: "primary" });
  const tester =
    isSource(path) &&
    button(
      ["Run tests", isTest(path) && shortcut("↵")],
      async () => (!open.isEdited() || (await save())) && runTests(server, path),
      {
        class: isTest(path) && "primary",
      },
    );
  const deleter = button("Delete…", () => remove(open), { class: "quiet" });
  if (!readOnly) {
    onShortcut("s", () => saver.click(), signal);
    onShortcut("enter", () => (applier || tester || saver).click(), signal);
  }
  refreshes.listen(sync, signal);
  // A change of several files, such as a package's, names only its first.
  onWrite(view, ({ changes }) => changes.length > 0 && sync());
  if (open.isWanted()) sync();
  unseen.get(open)?.();
  unseen.delete(open);

  const line = Number(params.get("line"));
  if (line > 0) pane.mark([line]);
  requestAnimationFrame(() => (line > 0 ? pane.goTo(line) : matchMedia("(pointer: coarse)").matches || pane.focus()));

  const actions = isTest(path) ? [deleter, saver, tester] : [deleter, tester, saver, applier];
  return [
    h(
      "header",
      {},
      h("h2", { class: "mono", title: path }, name, inWorkspace && badge("plain", `workspace ${root}`), open.state),
      h("div", { class: "actions" }, !readOnly && actions),
    ),
    open.notices,
    pane.element,
    results,
  ];
}

/** @param {Buffer} open */
async function remove(open) {
  const { server, path } = open;
  let { version } = open.base();
  const deleted = await ask({
    title: `Delete ${baseName(path)}?`,
    body: h("p", {}, "You can undo this in Activity."),
    submit: "Delete",
    danger: true,
    async action() {
      const seen = version;
      ({ version } = await query("files.open", { server, path, encoding: open.base().encoding }));
      if (version !== seen)
        throw new Error("Not deleted: someone has changed it meanwhile. Press Delete again to delete their version.");
      return mutate("delete_file", { server, path });
    },
  });
  if (!deleted) return;
  forget(open);
  if (open.pane.element.isConnected) navigate(href("/files", { dir: path.slice(0, -baseName(path).length - 1) }));
}
