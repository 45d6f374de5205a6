import { fitToLines, submitOnEnter, textBox } from "../../components/form.js";
import { suggestions } from "../../components/suggestions.js";
import { query } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { paced } from "../../core/pace.js";
import { commandHistory } from "./history.js";

const lookUpMilliseconds = 200;
const namePattern = /^[\w+.-]{1,63}$/;

/**
 * The console's input line. It grows to hold pasted lines, which Enter runs one after another.
 * @param {string} server
 * @param {(command: string) => void} run
 */
export function prompt(server, run) {
  const box = textBox({ "aria-label": "Command", placeholder: "status", enterkeyhint: "send", "data-focus": true });
  const past = commandHistory();
  const list = suggestions(box, (/** @type {{ label: string, note: string }} */ { label }) => settle(`${label} `));
  /** While this is false, Tab leaves the box as it does anywhere else. */
  let completing = false;
  let offeredFor = "";

  /** @param {string} line */
  function settle(line) {
    box.value = line;
    fitToLines(box);
    completing = false;
    list.offer([]);
  }

  async function lookUp() {
    const prefix = box.value;
    if (!completing || list.active()) return;
    // A server without the bridge plugin has no names to offer, and its console works all the same.
    const { names } = await query("console.complete", { server, prefix }).catch(() => ({ names: [] }));
    if (!completing || prefix !== box.value || list.active()) return;
    list.offer(names.map(({ name, command }) => ({ label: name, note: command ? "command" : "cvar" })));
    offeredFor = prefix;
  }

  /** @param {1 | -1} step */
  async function complete(step) {
    if (offeredFor !== box.value) await lookUp();
    list.move(step);
    const name = list.active()?.label;
    if (!name) settle(box.value);
    else if (list.count() === 1) settle(`${name} `);
    else box.value = name;
  }

  const lookUpSoon = paced(lookUp, lookUpMilliseconds);
  box.addEventListener("input", () => {
    completing = namePattern.test(box.value);
    offeredFor = "";
    if (!completing || list.active()) list.offer([]);
    lookUpSoon();
  });
  submitOnEnter(box);
  box.addEventListener("blur", () => settle(box.value));
  box.addEventListener("keydown", (event) => {
    const oneLine = !box.value.includes("\n");
    if (event.key === "ArrowUp" && oneLine) settle(past.move(-1, box.value));
    else if (event.key === "ArrowDown" && oneLine) settle(past.move(1, box.value));
    else if (event.key === "Escape") settle(box.value);
    else if (event.key === "Tab" && completing) complete(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  });

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const commands = box.value.split("\n").map((line) => line.trim());
    settle("");
    for (const command of commands.filter(Boolean)) {
      past.add(command);
      run(command);
    }
  }

  return h("form", { class: "prompt", onsubmit }, list.element, box, h("button", { class: "small" }, "Run"));
}
