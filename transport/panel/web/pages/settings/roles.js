/** @import { Input } from "#router" */
import { field, select } from "../../components/form.js";
import { session } from "../../core/session.js";

/** @typedef {Input<"keys.create">["role"]} Role */

/** @type {Role[]} each may do all that the one before it may */
export const roles = ["viewer", "moderator", "admin"];

/** A choice among the roles that the user may give: their own, and those below it. */
export function roleField() {
  const own = roles.findIndex((role) => role === session.status.account?.role);
  const control = select(roles.slice(0, own + 1));
  const hint = "A viewer reads. A moderator also acts on players and maps. An admin has the console, files and code.";
  return { control, element: field("Role", control, hint), value: () => /** @type {Role} */ (control.value) };
}
