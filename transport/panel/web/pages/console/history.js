const mostCommands = 200;

/** Such a line can be recalled, but is kept in memory alone. */
const secret = /pass|token|secret|key/i;

/** @type {string[]} oldest first */
let commands = JSON.parse(sessionStorage.getItem("commands") ?? "[]");

/** Walks the commands of this tab, and keeps the line that was being typed. */
export function commandHistory() {
  let position = commands.length;
  let unfinished = "";
  return {
    /** @param {string} command */
    add(command) {
      commands = [...commands.filter((old) => old !== command), command].slice(-mostCommands);
      position = commands.length;
      sessionStorage.setItem("commands", JSON.stringify(commands.filter((line) => !secret.test(line))));
    },

    /**
     * @param {1 | -1} step
     * @param {string} typed
     */
    move(step, typed) {
      if (position === commands.length) unfinished = typed;
      position = Math.min(Math.max(position + step, 0), commands.length);
      return commands[position] ?? unfinished;
    },
  };
}
