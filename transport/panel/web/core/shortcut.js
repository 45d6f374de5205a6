/**
 * Runs action on Ctrl or Command with a key, unless a dialog has the keyboard.
 * @param {string} key in lower case
 * @param {() => unknown} action
 * @param {AbortSignal} until
 */
export function onShortcut(key, action, until) {
  /** @param {KeyboardEvent} event */
  function listener(event) {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || event.key.toLowerCase() !== key) return;
    event.preventDefault();
    if (!document.querySelector("dialog[open]")) action();
  }
  document.addEventListener("keydown", listener, { signal: until });
}
