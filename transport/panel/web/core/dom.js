import { topic } from "./topic.js";

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | { readonly length: number, readonly [index: number]: Child }} Child arrays nest to any depth */
/** @typedef {{ [K in keyof GlobalEventHandlersEventMap as `on${K}`]?: (event: GlobalEventHandlersEventMap[K]) => unknown }} Handlers */
/** @typedef {Handlers & Record<string, unknown>} Props */

/** Published just before a part of the page is drawn again. */
export const redraws = /** @type {import("./topic.js").Topic<void>} */ (topic());

/** @type {WeakMap<Element, Record<string, unknown>>} */
const handlersOf = new WeakMap();

/** Attributes that the user's actions set, and that a redraw must therefore leave. */
const userState = new Set(["open", "aria-busy"]);

/**
 * Builds an element. Strings become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props] attributes, and handlers such as onclick
 * @param {Child[]} children
 */
export function h(tag, props = {}, ...children) {
  return fill(document.createElement(tag), props, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Props} props
 * @param {Child[]} children
 */
export function svg(tag, props, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Props} props
 * @param {Child[]} children
 */
function fill(element, props, children) {
  /** @type {Record<string, unknown>} */
  const handlers = {};
  for (const [key, value] of Object.entries(props)) {
    if (key.startsWith("on")) handlers[key] = value;
    else if (value !== false && value !== undefined) element.setAttribute(key, value === true ? "" : String(value));
  }
  handlersOf.set(element, handlers);
  element.append(...nodes(children));
  return Object.assign(element, handlers);
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [document.createTextNode(String(child))] : [];
}

/**
 * Replaces all of parent's children.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function show(parent, ...children) {
  if (parent.isConnected) redraws.publish();
  parent.replaceChildren(...nodes(children));
}

/**
 * Makes parent look as show would, but keeps the nodes that it can, so that a live update costs the user
 * no focus, selection or scroll position. Rows that come and go need a data-key.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
  if (parent.isConnected) redraws.publish();
  reconcile(parent, nodes(children));
}

/**
 * @param {Element} parent
 * @param {Node[]} children
 */
function reconcile(parent, children) {
  const unused = [...parent.childNodes];
  const wanted = children.map((fresh) => {
    const index = unused.findIndex((old) => old.nodeName === fresh.nodeName && keyOf(old) === keyOf(fresh));
    const [old] = index < 0 ? [] : unused.splice(index, 1);
    if (old && old !== fresh) update(old, fresh);
    return old ?? fresh;
  });
  for (const node of unused) node.remove();
  wanted.forEach((node, index) => {
    const occupant = parent.childNodes[index] ?? null;
    if (occupant !== node) parent.insertBefore(node, occupant);
  });
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? node.getAttribute("data-key") : null;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (userState.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const key of Object.keys(handlersOf.get(old) ?? {})) Object.assign(old, { [key]: null });
  handlersOf.set(old, handlersOf.get(fresh) ?? {});
  Object.assign(old, handlersOf.get(fresh));
  reconcile(old, [...fresh.childNodes]);
}

let lastId = 0;

export function uniqueId() {
  return `id-${++lastId}`;
}
