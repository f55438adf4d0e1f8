// A report as a sheet of paper on the desk.
import { h } from "../dom.js";
import { downloadLink } from "../downloads.js";

export function paper(page) {
  return h("iframe.paper", { src: `/paper/${encodeURIComponent(page)}`, title: page, sandbox: "allow-scripts allow-downloads" });
}

export function paperDownload(page) {
  return downloadLink("Page", `reports/${page}`);
}
