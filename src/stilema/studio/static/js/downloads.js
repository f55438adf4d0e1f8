// Links that save something to the user's disk.
import { fileAddress } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

export function downloadLink(label, path, name = path.split("/").at(-1)) {
  const attributes = { href: fileAddress(path), download: name, "aria-label": `Download the ${label.toLowerCase()}` };
  return h("a.button", attributes, icon("download"), label);
}

export function svgLink(svg, name, ...content) {
  const href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  return h("a", { href, download: `${name}.svg` }, content);
}
