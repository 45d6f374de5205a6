/** @import { Params } from "../core/navigation.js" */
import { h } from "../core/dom.js";
import { href, namedServer } from "../core/navigation.js";
import { toast } from "./toast.js";

/**
 * Says how work ended whose page was left meanwhile.
 * @param {string} server
 * @param {{ ok: boolean, summary: string }} outcome
 * @param {[path: string, params: Params]} [report] the page that has the rest
 */
export function tellFromAfar(server, { ok, summary }, report) {
  const link = report && !ok && [" ", h("a", { href: href(report[0], { ...report[1], server }) }, "See the report")];
  toast([namedServer() && `On ${server}: `, summary, link], ok ? "good" : "bad");
}
