/**
 * A click acts once, on the button that was meant. Lists move as rows come and go,
 * and a hand needs about half a second to notice.
 */

/** @import { Topic } from "./topic.js" */
import { redraws } from "./dom.js";
import { topic } from "./topic.js";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ until: number, pointer: Point | undefined, buttons: { identity: string, box: DOMRect }[] }} Layout */

const reactionMilliseconds = 500;
const steadyPixels = 12;

/** Changes this close together are one change to the eye. */
const instantMilliseconds = 50;

/** Published when a click was ignored because its button had only just taken another's place. */
export const misses = /** @type {Topic<void>} */ (topic());

/** @type {Layout[]} where the buttons were before each recent change, oldest first */
let layouts = [];
/** @type {Point & { at: number } | undefined} */
let lastPress;
/** @type {Point | undefined} where the mouse has been moved to since the last click */
let pointer;

/**
 * A redraw may replace a button or reuse it for another row, so a button is known by its name and its row's keys.
 * @param {Element} control
 */
function identify(control) {
  const parts = [control.ariaLabel ?? control.textContent];
  for (let row = control.closest("[data-key]"); row; row = row.parentElement?.closest("[data-key]") ?? null) {
    parts.push(row.getAttribute("data-key") ?? "");
  }
  return parts.join("\n");
}

function pageButtons() {
  return [...document.querySelectorAll(/** @type {"button"} */ ("main button"))].filter((each) => each.checkVisibility());
}

/**
 * @param {Layout} layout
 * @param {Point} point
 */
function buttonAt({ buttons }, { x, y }) {
  return buttons.find(({ box }) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom)?.identity;
}

/** @param {number} now */
function forgetOldLayouts(now) {
  layouts = layouts.filter(({ until }) => now - until < reactionMilliseconds);
}

function noteLayout() {
  const now = performance.now();
  if (now - (layouts.at(-1)?.until ?? -Infinity) < instantMilliseconds) return;
  forgetOldLayouts(now);
  const buttons = pageButtons().map((each) => ({ identity: identify(each), box: each.getBoundingClientRect() }));
  layouts.push({ until: now, buttons, pointer });
}

/**
 * @param {Point | undefined} a
 * @param {Point} b
 */
function isNear(a, b) {
  return a !== undefined && Math.hypot(a.x - b.x, a.y - b.y) <= steadyPixels;
}

/** @param {MouseEvent} event */
function guard(event) {
  if (event.detail === 0 || !(event.target instanceof Element)) return; // a key needs no aim
  const { x, y, timeStamp: at, target } = event;
  const ignore = () => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  pointer = undefined;
  if (lastPress && at - lastPress.at < reactionMilliseconds && isNear(lastPress, event)) return ignore();

  const hit = target.closest("button");
  lastPress = hit ? { x, y, at } : undefined;
  forgetOldLayouts(at);
  const [seen] = layouts;
  const meant = seen && target.closest("main") && buttonAt(seen, event);
  if (!meant || (hit && identify(hit) === meant)) return undefined;

  // Only a mouse that already rested on the button proves that it was meant.
  const moved = isNear(seen.pointer, event) && pageButtons().find((each) => identify(each) === meant);
  if (!moved && !hit) return undefined;
  ignore();
  lastPress = { x, y, at };
  return moved ? moved.click() : misses.publish();
}

/** Call it when the user has gone to another page, or scrolled: no button is then where it was. */
export function forgetLayouts() {
  layouts = [];
}

redraws.listen(noteLayout);
addEventListener("click", guard, { capture: true });
addEventListener("pointermove", ({ x, y }) => (pointer = { x, y }));
addEventListener("scroll", forgetLayouts, { capture: true });
addEventListener("resize", forgetLayouts);
