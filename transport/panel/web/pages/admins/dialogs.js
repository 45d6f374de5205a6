/** @import { Input, Output } from "#router" */
/** @import { Child } from "../../core/dom.js" */
import { ask } from "../../components/dialog.js";
import { checkbox, field, input, select } from "../../components/form.js";
import { notice, theirs } from "../../components/text.js";
import { mutate, query } from "../../core/api.js";
import { h, show, uniqueId } from "../../core/dom.js";
import { sentence } from "../../core/wording.js";
import { listedIdentity } from "./identity.js";
import { inWords, rightLabels } from "./rights.js";

/** @typedef {Output<"admins.list">} Roster */
/** @typedef {Roster["admins"][number]} Admin */

/**
 * Asks, and then makes a change. If the gate holds it, the same dialog says why and asks for a tick, so nothing typed is lost.
 * A change that is saved but not in effect closes the dialog too, since the page can then undo it.
 * @param {{ title: string, body: Child, submit: string, danger?: boolean }} dialog
 * @param {() => Input<"admins.set"> | Promise<Input<"admins.set">>} request
 */
async function askAndSet({ body, ...dialog }, request) {
  const question = h("div", { class: "gate-question" });
  /** @type {ReturnType<typeof checkbox> | undefined} */
  let sure;
  /** @type {string | undefined} */
  let shown;
  const answer = await ask({
    ...dialog,
    body: [body, question],
    async action() {
      const result = await mutate("admins.set", { ...(await request()), ...(sure?.checked() && { confirm: true, shown }) });
      if (!result.requiresConfirmation) return { result };
      shown = result.shown;
      sure = checkbox("Yes, I mean that"); // a tick for an earlier question does not answer this one
      show(question, notice("warn", sentence(result.reason ?? "")), sure.element);
      question.scrollIntoView({ block: "nearest" });
      throw new Error("Nothing is saved until you confirm.");
    },
  });
  return answer?.result;
}

/**
 * Reads an admin as the files have them now, which may be long after the page did.
 * @param {string} server
 * @param {string} auth
 * @param {string} identity
 */
async function reread(server, auth, identity) {
  const { admins } = await query("admins.list", { server });
  return admins.find((admin) => admin.auth === auth && admin.identity === identity);
}

/**
 * @param {string} legend
 * @param {{ value: string, label: Child }[]} choices
 * @param {readonly string[]} chosen
 */
function ticks(legend, choices, chosen) {
  const rows = choices.map(({ value, label }) => ({
    label,
    box: h("input", { type: "checkbox", value, checked: chosen.includes(value) }),
  }));
  const labels = rows.map(({ box, label }) => h("label", { class: "checkbox" }, box, label));
  return {
    element: rows.length > 0 && h("fieldset", {}, h("legend", {}, legend), h("div", { class: "ticks" }, labels)),
    values: () => rows.filter(({ box }) => box.checked).map(({ box }) => box.value),
    changed: () => rows.some(({ box }) => box.checked !== box.defaultChecked),
  };
}

/**
 * The fields that adding and changing share. They give only what the user has changed.
 * @param {Roster} roster
 * @param {Admin} [admin]
 */
function settings({ groups: known, letters }, admin) {
  const offered = [...rightLabels].filter(([right]) => Object.values(letters).includes(right));
  const rights = ticks(
    "Rights of their own",
    offered.map(([value, label]) => ({ value, label })),
    [...(admin?.flags ?? "")].map((letter) => letters[letter] ?? ""),
  );
  const groups = ticks(
    "Groups",
    known.map((group) => ({ value: group.name, label: h("span", { title: inWords(group.rights) }, group.name) })),
    admin?.groups ?? [],
  );
  const name = input({ maxlength: 63, value: admin?.name });
  const immunity = input({ type: "number", min: 0, value: admin?.ownImmunity ?? admin?.immunity ?? 0 });
  const password = input({ type: "password", maxlength: 63, autocomplete: "new-password" });
  const noPassword = checkbox("Remove the password");
  /** @param {HTMLInputElement} control */
  const ifChanged = (control) => (control.value === control.defaultValue ? undefined : control.value);
  const passwordHint = admin?.hasPassword
    ? "Leave it empty to keep the one they have."
    : "Only an admin who is known by name needs one.";
  return {
    fields: [
      field("Name", name, "A label for this list."),
      groups.element,
      rights.element,
      h(
        "div",
        { class: "ticks" },
        field("Immunity", immunity, "An admin cannot act on one with more."),
        field("Password", password, passwordHint),
      ),
      admin?.hasPassword && noPassword.element,
    ],
    values: () => ({
      name: ifChanged(name),
      flags: rights.changed() ? rights.values().join(" ") : undefined,
      groups: groups.changed() ? groups.values() : undefined,
      immunity: ifChanged(immunity) === undefined ? undefined : Number(immunity.value),
      password: noPassword.checked() ? "" : ifChanged(password),
    }),
  };
}

/**
 * @param {string} server
 * @param {Roster} roster
 */
export function add(server, roster) {
  const connected = h("datalist", { id: uniqueId() });
  query("get_live_state", { server })
    .then(({ players }) => players.filter(({ bot, steamid }) => !bot && steamid))
    .then((players) => show(connected, ...players.map(({ steamid, name }) => h("option", { value: steamid }, name))))
    .catch(() => undefined); // the SteamID can still be typed
  const auth = select([
    ["steam", "Steam account"],
    ["ip", "IP address"],
    ["name", "Name in the game, and a password"],
  ]);
  const identity = input({ required: true, class: "mono", list: connected.id, autofocus: true });
  const { fields, values } = settings(roster);
  const who = [
    field("Known by", auth),
    field("SteamID, address or name", identity, "Any form of SteamID, or a player who is on."),
  ];
  const body = [h("div", { class: "ticks" }, who), connected, fields];
  return askAndSet({ title: "Add an admin", body, submit: "Add admin" }, async () => {
    const given = values();
    if (!given.flags && !given.groups && !given.immunity) throw new Error("Choose a group or at least one right.");
    const wanted = { server, auth: auth.value, identity: identity.value.trim(), ...given };
    const known = await reread(server, wanted.auth, listedIdentity(wanted.auth, wanted.identity));
    if (known) throw new Error(`${known.name || known.identity} is already an admin. Use Change in their row.`);
    return wanted;
  });
}

/**
 * @param {string} server
 * @param {Roster} roster
 * @param {Admin} admin
 */
export function change(server, roster, admin) {
  const { auth, identity } = admin;
  const { fields, values } = settings(roster, admin);
  const body = [h("p", {}, theirs(identity, "mono")), fields];
  return askAndSet({ title: "Change this admin", body, submit: "Save" }, async () => {
    const now = await reread(server, auth, identity);
    if (!now) throw new Error("Nothing was saved: this admin has been removed meanwhile.");
    if (editable(now) !== editable(admin)) {
      throw new Error("Nothing was saved: this admin has been changed meanwhile. Cancel, and start again from how they are now.");
    }
    return { server, auth, identity, ...values() };
  });
}

/**
 * What the dialog shows of an admin, as a text to compare.
 * @param {Admin} admin
 */
function editable({ name, flags, groups, ownImmunity, immunity, hasPassword }) {
  return JSON.stringify([name, flags, groups, ownImmunity ?? immunity, hasPassword]);
}

/**
 * @param {string} server
 * @param {Admin} admin
 */
export function remove(server, { auth, identity, name }) {
  const body = h(
    "p",
    {},
    name && [theirs(name, "player"), " "],
    theirs(identity, "mono"),
    " loses every right that the admin files give.",
  );
  return askAndSet({ title: "Remove this admin?", body, submit: "Remove admin", danger: true }, () => ({
    server,
    auth,
    identity,
    remove: true,
  }));
}
