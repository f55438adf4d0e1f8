// Line drawings on a 24 by 24 grid.
import { button, h } from "./dom.js";

const PATHS = {
  back: "M14.5 6l-6 6 6 6",
  bin: "M5 7h14M10 7V4.5h4V7M7 7l1 12.5h8L17 7",
  close: "M6 6l12 12M18 6L6 18",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 19.5h14",
  folder: "M3.5 18.5v-13h6l2 2.5h9v10.5z",
  moon: "M19.5 14.5a8 8 0 0 1-10-10 8 8 0 1 0 10 10z",
  pencil: "M5 19l1-4.5L16 4.5 19.5 8l-10 10zM13.5 7l3.5 3.5",
  play: "M8 5.5v13l10.5-6.5z",
  plus: "M12 5v14M5 12h14",
  score: "M9.5 17.5V6l10-2v11.5M9.5 9.5l10-2M9.5 17.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0zM19.5 15.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0z",
  stop: "M7 7h10v10H7z",
  sun: "M16 12a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM12 3v2M12 19v2M3 12h2M19 12h2M5.6 5.6L7 7M17 17l1.4 1.4M5.6 18.4L7 17M17 7l1.4-1.4",
};

export function icon(name) {
  return h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));
}

export function iconButton(name, label, onclick) {
  return button(icon(name), onclick, { kind: "quiet square", "aria-label": label, title: label });
}
