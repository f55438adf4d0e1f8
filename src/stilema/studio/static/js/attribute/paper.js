// A report as a sheet of paper on the desk, and the ways to take it home.
import { button, h } from "../dom.js";
import { downloadLink } from "../downloads.js";
import { icon } from "../icons.js";
import { showFigures } from "./figures.js";

export function paper(page) {
  return h("iframe.paper", { src: `/paper/${encodeURIComponent(page)}`, title: page, sandbox: "allow-scripts" });
}

export function paperDownloads(page) {
  return [downloadLink("Page", `reports/${page}`), button([icon("download"), "Figures"], () => showFigures(page))];
}
