import { h, show, uniqueId } from "../core/dom.js";

/**
 * The list of a combobox. The focus stays in the text box.
 * @template {{ label: string, note: string }} Item
 * @param {HTMLElement} box
 * @param {(item: Item) => void} pick called when an item is clicked
 */
export function suggestions(box, pick) {
  const id = uniqueId();
  const element = h("ul", { id, class: "suggestions", role: "listbox", "aria-label": "Suggestions", hidden: true });
  /** @type {Item[]} */
  let items = [];
  let active = -1;

  box.setAttribute("role", "combobox");
  box.setAttribute("aria-controls", id);
  box.ariaAutoComplete = "list";
  box.ariaExpanded = "false";
  element.addEventListener("mousedown", (event) => event.preventDefault());

  /**
   * @param {Item} item
   * @param {number} index
   */
  const option = (item, index) =>
    h(
      "li",
      { id: `${id}-${index}`, role: "option", onclick: () => pick(item) },
      h("span", {}, item.label),
      h("span", { class: "muted" }, item.note),
    );

  return {
    element,
    active: () => items[active],
    count: () => items.length,

    /** @param {Item[]} offered */
    offer(offered) {
      items = offered;
      active = -1;
      show(element, items.map(option));
      element.hidden = items.length === 0;
      box.ariaExpanded = String(!element.hidden);
      box.removeAttribute("aria-activedescendant");
    },

    /** @param {1 | -1} step */
    move(step) {
      if (items.length === 0) return;
      element.children[active]?.removeAttribute("aria-selected");
      active = active < 0 && step < 0 ? items.length - 1 : (active + step + items.length) % items.length;
      element.children[active]?.setAttribute("aria-selected", "true");
      element.children[active]?.scrollIntoView({ block: "nearest" });
      box.setAttribute("aria-activedescendant", `${id}-${active}`);
    },
  };
}
