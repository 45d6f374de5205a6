import { svg } from "../core/dom.js";

/** Strokes on a 16 by 16 grid. */
const shapes = {
  overview: "M2 2.5h12v11h-12zM8 2.5v11M2 6h12",
  health: "M1.5 8.5h3l2-5.5 3 10 2-4.5h3",
  maps: "M1.5 4l4.5-1.5 4 1.5 4.5-1.5v9.5l-4.5 1.5-4-1.5-4.5 1.5zM6 2.5v9.5M10 4v9.5",
  schedules: "M2 3.5h12v10.5h-12zM2 7h12M5 1.5v3M11 1.5v3",
  console: "M2.5 4l4 4-4 4M8.5 12.5h5",
  plugins: "M5.5 1.5v3M10.5 1.5v3M3.5 4.5h9v3a4.5 4.5 0 0 1-9 0zM8 12v2.5",
  folder: "M1.5 3h4.5l1.5 2h7v8h-13z",
  file: "M3.5 1.5h5.5l3.5 3.5v9.5h-9zM9 1.5v3.5h3.5",
  scratch: "M9 1.5l-6 7.5h4.5l-.5 5.5 6-7.5h-4.5z",
  errors: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01",
  events: "M5.5 4h8.5M5.5 8h8.5M5.5 12h8.5M2 4h.5M2 8h.5M2 12h.5",
  activity: "M2.2 9.5a6 6 0 1 0 .6-4.5M2 2v3.5h3.5M8 5v3.3l2 1.4",
  settings: "M2 4.5h7M12 4.5h2M2 11.5h2M7 11.5h7M10.5 3a1.5 1.5 0 1 0 .01 0M5.5 10a1.5 1.5 0 1 0 .01 0",
  search: "M7 2.5a4.5 4.5 0 1 0 .01 0M10.3 10.3l3.7 3.7",
  menu: "M2 4h12M2 8h12M2 12h12",
  more: "M3.5 7.5a.5 .5 0 1 0 .01 0M8 7.5a.5 .5 0 1 0 .01 0M12.5 7.5a.5 .5 0 1 0 .01 0",
  leave: "M6.5 2.5h-4v11h4M6.5 8h7.5M11 5l3 3-3 3",
  close: "M4 4l8 8M12 4l-8 8",
  agent: "M3 5.5h10v8h-10zM8 5.5v-3M6 9v1M10 9v1",
  person: "M8 2a2.75 2.75 0 1 0 .01 0M2.5 14c.5-5.5 10.5-5.5 11 0",
  mark: "M8 3.5a4.5 4.5 0 1 0 .01 0M8 1v5M8 10v5M1 8h5M10 8h5",
};

/** @typedef {keyof typeof shapes} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: shapes[name] }));
}
