// A report as a sheet of paper on the desk.
import { h } from "../dom.js";
import { downloadLink } from "../downloads.js";

let offered = null;
const sheet = () => document.querySelector("iframe.paper")?.contentWindow;
const offer = () => offered && sheet()?.postMessage({ files: offered.files, canMove: Boolean(offered.move) }, "*");

export function paper(page) {
  return h("iframe.paper", { src: `/paper/${encodeURIComponent(page)}`, title: page, sandbox: "allow-scripts allow-downloads" });
}

export function paperDownload(page) {
  return downloadLink("Page", `reports/${page}`);
}

/** Let the report's rows `open` or `move` their pieces. `files` maps each piece to its style. */
export function offerPieces(pieces) {
  offered = pieces;
  offer();
}

// A report shows text from users' files, so it may only ask for what a click can take back.
addEventListener("message", ({ source, data }) => {
  if (source !== sheet()) return;
  if (data === "ready") offer();
  else if (data.open) offered?.open(String(data.open));
  else if (offered?.files.has(data.move)) offered.move?.(data.move, String(data.suggested));
});
