// The pictures of a report, each as an SVG file that stands on its own.
import { fileAddress } from "../api.js";
import { ask } from "../dialogs.js";
import { h } from "../dom.js";
import { svgLink } from "../downloads.js";
import { icon } from "../icons.js";
import { withoutExtension } from "../words.js";

export async function showFigures(page) {
  const text = await (await fetch(fileAddress(`reports/${page}`))).text();
  const report = new DOMParser().parseFromString(text, "text/html");
  const rules = report.querySelector("head style").textContent;
  const links = [...report.querySelectorAll("figure > svg")].map((svg, index) => {
    const caption = svg.closest("[aria-label]:is(svg, figure)")?.getAttribute("aria-label");
    svg.appendChild(report.createElementNS(svg.namespaceURI, "style")).textContent = rules;
    const link = svgLink(svg, `${withoutExtension(page)} ${index + 1}`);
    link.append(h("img", { src: link.href, alt: "" }), h("span", icon("download"), h("span", caption ?? `Figure ${index + 1}`)));
    return link;
  });
  const content = links.length ? h("div.figures", links) : h("p", "This page has only tables.");
  await ask("Download a figure as SVG", content, [], { dismiss: "Close" });
}
