/** @import { Output } from "#router" */
/** @import { Column } from "../components/table.js" */
/** @import { Child } from "../core/dom.js" */
/** @import { View } from "../core/navigation.js" */
/** @import { Admin, Roster } from "./admins/dialogs.js" */
import { button, rowButton } from "../components/button.js";
import { card, pageHeader } from "../components/layout.js";
import { resource } from "../components/resource.js";
import { actionsColumn, table } from "../components/table.js";
import { badge, empty, notice, theirs } from "../components/text.js";
import { toast } from "../components/toast.js";
import { mutate, query } from "../core/api.js";
import { h, show } from "../core/dom.js";
import { onWrite } from "../core/live.js";
import { sentence } from "../core/wording.js";
import { add, change, remove } from "./admins/dialogs.js";
import { inWords } from "./admins/rights.js";

/** @type {Record<string, string>} */
const pastTense = { added: "Added", changed: "Changed", removed: "Removed", none: "Nothing to change for" };

/** @param {View} view */
export function adminsPage(view) {
  const { server } = view;
  const outcome = h("div", { role: "status" });
  const { element, reload, refresh } = resource(view, { load: () => query("admins.list", { server }), render });
  onWrite(view, ({ procedure }) => /^admins\.|^history\.|^files\.|_file$|_plugin$/.test(procedure) && refresh());

  /**
   * Keeps the last change in view, with the way back.
   * @param {string} done
   * @param {Output<"admins.reload"> & { historyId?: number }} result
   */
  function report(done, { ok, error = "", warnings = [], historyId }) {
    const text = [`${done}.`, ...[ok ? "It is in effect" : error, ...warnings].map(sentence)].join(" ");
    const tone = !ok ? "bad" : warnings.length > 0 ? "warn" : "good";
    if (view.signal.aborted) toast(`On ${server}: ${text}`, tone);
    show(
      outcome,
      notice(tone, h("span", {}, text), historyId ? button("Undo", () => undo(historyId), { class: "small" }) : undefined),
    );
    outcome.scrollIntoView({ block: "nearest" });
    return reload();
  }

  /** @param {number} id */
  async function undo(id) {
    await mutate("history.undo", { server, id });
    show(outcome);
    await report("Undone", await mutate("admins.reload", { server }));
  }

  /**
   * @param {Promise<Output<"admins.set"> | undefined>} asked
   * @param {Admin} [before]
   */
  async function finish(asked, before) {
    const result = await asked;
    const admin = result?.admin ?? before;
    if (result && admin) await report(`${pastTense[result.change ?? "none"]} ${nameOf(admin)}`, result);
    else reload(); // the dialog may have found the list out of date
  }

  /**
   * @param {Roster} roster
   * @returns {Child}
   */
  function render(roster) {
    /** @param {Admin} admin */
    const buttons = (admin) => [
      rowButton("Change", nameOf(admin), () => finish(change(server, roster, admin))),
      rowButton("Remove", nameOf(admin), () => finish(remove(server, admin), admin)),
    ];
    const actions = [
      button("Reload in the game", async () => report("Reloading the files", await mutate("admins.reload", { server })), {
        class: "small",
      }),
      button("Add an admin…", () => finish(add(server, roster)), { class: "small primary" }),
    ];
    return [
      [...(roster.notes ?? []), ...(roster.problems ?? [])].map((text) => notice("warn", sentence(text))),
      card(
        { title: "In SourceMod's files", actions },
        roster.admins.length > 0
          ? table(roster.admins, keyOf, [...columns, actionsColumn(buttons)])
          : empty("The files name no admin", "Add yourself first, by your SteamID."),
      ),
      roster.others &&
        card(
          { title: "Only in the running game" },
          table(roster.others, keyOf, columns),
          h("footer", { class: "hint" }, "Another plugin gives these, or they have left the files since the last reload."),
        ),
      roster.groups.length > 0 && groupsCard(roster),
    ];
  }

  return [
    pageHeader("Admins", "The players who may use SourceMod's commands in the game."),
    h("div", { class: "stack" }, outcome, element),
  ];
}

/** @param {Admin} admin */
function nameOf({ name, identity }) {
  return name || identity;
}

/** @param {Admin} admin */
function keyOf({ auth, identity }) {
  return `${auth} ${identity}`;
}

/** @param {Admin} admin */
function who({ name, identity, auth, hasPassword, problem }) {
  return [
    h("strong", {}, theirs(name || identity)),
    " ",
    auth !== "steam" && [badge("plain", auth === "ip" ? "by address" : `by ${auth}`), " "],
    hasPassword && [badge("plain", "password"), " "],
    problem && badge("warn", "not in effect"),
    name && h("p", { class: "hint" }, theirs(identity, "mono")),
  ];
}

/** @param {Admin} admin */
function may({ rights, groups, problem }) {
  return [
    inWords(rights),
    groups && h("p", { class: "hint" }, `In ${groups.join(", ")}`),
    problem && h("p", { class: "hint" }, sentence(problem)),
  ];
}

/** @type {Column<{ immunity: number }>} */
const immunityColumn = { title: "Immunity", className: "number wide-only", cell: ({ immunity }) => immunity };

/** @type {Column<Admin>[]} */
const columns = [{ title: "Who", className: "who", cell: who }, { title: "May", className: "grow", cell: may }, immunityColumn];

/** @param {Roster} roster */
function groupsCard({ groups }) {
  return card(
    { title: "Groups", actions: h("span", { class: "hint mono" }, "admin_groups.cfg") },
    table(groups, ({ name }) => name, [
      { title: "Group", className: "who", cell: ({ name }) => h("strong", {}, name) },
      { title: "May", className: "grow", cell: ({ rights }) => inWords(rights) },
      immunityColumn,
    ]),
  );
}
