// What the browser tests ask of a page. It finds things as a user does, by their names and text.
globalThis.EventSource = class extends EventSource {
  constructor(address) {
    super(address);
    probe.streams.push(this);
  }
};

const fetchAtOnce = fetch;
globalThis.fetch = async (address, options) => {
  const held = probe.held;
  const call = { address: decodeURIComponent(address), signal: options?.signal, ended: false };
  probe.calls.push(call);
  const response = await fetchAtOnce(address, options).finally(() => (call.ended = true));
  if (held && !held.release && address.split("?")[0] === `/api/trpc/${held.path}`) {
    await new Promise((resolve) => (held.release = resolve));
  }
  return response;
};

// The page can move between aiming and clicking, and the panel ignores a click that comes too soon after another.
// Such a click does nothing, and leaves probe.aimed set.
addEventListener(
  "click",
  (event) => {
    if (!probe.aimed || probe.aimed.contains(event.target)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  { capture: true },
);
document.addEventListener("click", () => (probe.aimed = undefined), { capture: true });

globalThis.probe = {
  aimed: undefined,
  held: undefined,
  streams: [],
  openStreams: () => probe.streams.filter((stream) => stream.readyState === EventSource.OPEN).length,

  calls: [],
  count: (path) => probe.calls.filter(({ address }) => address.split("?")[0] === `/api/trpc/${path}`).length,
  pending: (server) =>
    probe.calls.filter(({ address, signal, ended }) => !ended && !signal?.aborted && address.includes(`"server":"${server}"`)),

  // Goes to a page as a link does, without waiting for the present one to load.
  follow(address) {
    history.pushState(null, "", address);
    return dispatchEvent(new Event("popstate"));
  },

  // A click of the mouse, which says that it was made at the given time.
  clickAt(clientX, clientY, at) {
    const click = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1, clientX, clientY });
    document.elementFromPoint(clientX, clientY).dispatchEvent(Object.defineProperty(click, "timeStamp", { value: at }));
    return true;
  },

  // Clicks once a control of that name has appeared, as if 200 ms after the page began to change.
  clickOnArrival(x, y, name) {
    let began;
    probe.arrived = false;
    const changes = new MutationObserver(() => {
      began ??= performance.now();
      if (!probe.find(name)) return;
      changes.disconnect();
      probe.arrived = probe.clickAt(x, y, began + 200);
    });
    changes.observe(document.querySelector("main"), { childList: true, subtree: true });
    return true;
  },

  // A headless browser never hides a tab.
  hide(hidden) {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    return document.dispatchEvent(new Event("visibilitychange"));
  },

  // A modal dialog makes the rest of the page unreachable.
  scope: () => [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body,

  settled: () => document.querySelector("main") !== null && !probe.loading(),

  // A closed diff holds a placeholder that nobody sees.
  loading: () => [...document.querySelectorAll(".loading")].some((each) => !each.closest("details:not([open])")),

  nameOf(control) {
    const shown = control.labels?.[0] ?? control;
    const words = [...shown.childNodes].filter((node) => node.nodeName !== "KBD" && !node.classList?.contains("hint"));
    return control.ariaLabel ?? words.map((node) => node.textContent).join("").trim();
  },

  find(name, kinds = "a, button, input, select, textarea, summary") {
    const controls = probe.settled() ? [...probe.scope().querySelectorAll(kinds)] : [];
    return controls.find((each) => each.checkVisibility() && !each.ariaBusy && probe.nameOf(each) === name);
  },

  // Where to click a control, once nothing covers it.
  aim(name) {
    const control = probe.find(name);
    if (!control) return null;
    control.scrollIntoView({ block: "center" });
    const { x, y, width, height } = control.getBoundingClientRect();
    const point = [x + width / 2, y + height / 2];
    if (!control.contains(document.elementFromPoint(...point))) return null;
    probe.aimed = control;
    return point;
  },

  select(name) {
    const control = probe.find(name, "input, textarea");
    control?.focus();
    control?.select();
    return control !== undefined;
  },

  choose(name, value) {
    const control = probe.find(name);
    if (![...(control?.options ?? [])].some((option) => option.value === value)) return false;
    control.value = value;
    return control.dispatchEvent(new Event("change", { bubbles: true }));
  },

  text: () => probe.scope().innerText.replace(/\s+/g, " "),

  // Text below WCAG AA's 4.5 to 1, and anything that reaches past the window or is cut off by its card.
  faults() {
    const faults = new Set();
    if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.add("the page scrolls sideways");
    const texts = document.createTreeWalker(probe.scope(), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const { parentElement: element, data } = texts.currentNode;
      if (!data.trim() || !element.checkVisibility() || element.closest("title, option")) continue;
      const ratio = probe.contrast(element);
      if (ratio < 4.5) faults.add(`"${data.slice(0, 30)}" has a contrast of ${ratio.toFixed(2)}`);
    }
    for (const card of probe.scope().querySelectorAll(".card")) {
      if (card.scrollWidth > card.clientWidth + 1) faults.add(`the card "${card.ariaLabel}" cuts off its content`);
    }
    return [...faults];
  },

  contrast(element) {
    let backdrop = element;
    while (getComputedStyle(backdrop).backgroundColor === "rgba(0, 0, 0, 0)") backdrop = backdrop.parentElement;
    const pair = [getComputedStyle(element).color, getComputedStyle(backdrop).backgroundColor].map(probe.luminance);
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  },

  luminance(colour) {
    const scale = colour.startsWith("color(srgb") ? 1 : 255;
    const [r, g, b] = colour
      .match(/[\d.]+/g)
      .map((channel) => channel / scale)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  },
};
