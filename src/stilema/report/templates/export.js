// Gives each table a button that saves it as CSV, and each figure one that saves it as SVG.
(() => {
  const SVG = "http://www.w3.org/2000/svg";
  const WIDTH = 880;
  const LINE = 18;
  const LINE_LETTERS = 115;
  const words = (element) => element.textContent.trim().replace(/\s+/g, " ");

  function button(format, name, type, content) {
    const made = Object.assign(document.createElement("button"), { type: "button", className: "export" });
    made.textContent = format;
    made.setAttribute("aria-label", `Save ${name} as ${format}`);
    made.addEventListener("click", (event) => {
      event.stopPropagation();
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([content()], { type }));
      link.download = `${document.querySelector("meta[name=file-stem]").content} - ${name.slice(0, 60)}.${format.toLowerCase()}`;
      link.click();
    });
    return made;
  }

  function cell(element) {
    const text = element.textContent.trim();
    // A spreadsheet would run such text as a formula.
    const isFormula = /^[=+\-@]/.test(text) && !/^[+-]?\d+(\.\d+)?%?$/.test(text);
    return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
  }

  function csv(table) {
    const rows = [...table.rows].map((row) => [...row.querySelectorAll("th, td:not(.meter)")].map(cell));
    if (!table.tHead) rows.unshift(["item", "value"]);
    // The mark tells spreadsheets that the text is UTF-8.
    return `\uFEFF${rows.map((row) => `${row.join(",")}\r\n`).join("")}`;
  }

  function add(parent, tag, attributes, text = "") {
    const element = parent.appendChild(document.createElementNS(SVG, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  }

  // The figure's pictures, one under the other, then its colours and its caption.
  function picture(figure, name) {
    const root = document.createElementNS(SVG, "svg");
    add(root, "style", {}, document.querySelector("head style").textContent);
    add(root, "rect", { width: "100%", height: "100%", fill: "#fff" });
    let y = 0;
    for (const svg of figure.querySelectorAll("svg:not(svg svg, figcaption svg)")) {
      const box = svg.viewBox.baseVal;
      const height = box?.width ? (WIDTH * box.height) / box.width : svg.height.baseVal.value;
      const copy = root.appendChild(svg.cloneNode(true));
      for (const [side, value] of Object.entries({ y, width: WIDTH, height })) copy.setAttribute(side, value);
      for (const marked of copy.querySelectorAll(".marked, .sounding")) marked.classList.remove("marked", "sounding");
      y += height;
    }
    const key = add(root, "g", { "font-family": "sans-serif", "font-size": 13 });
    const legend = figure.closest("section")?.querySelector(":scope > .key");
    const styles = [figure, legend].flatMap((part) => [...(part?.querySelectorAll(".style") ?? [])]);
    for (const [style, element] of new Map(styles.map((element) => [words(element), element]))) {
      y += LINE;
      const swatch = add(key, "svg", { x: 8, y: y - 10, width: 10, height: 10, viewBox: "0 0 8 8" });
      add(swatch, "rect", { width: 8, height: 8, fill: getComputedStyle(element, "::before").backgroundColor });
      swatch.append(...(element.querySelector("svg")?.cloneNode(true).children ?? []));
      add(key, "text", { x: 24, y }, style);
    }
    const captions = [legend, figure.querySelector("figcaption")].filter(Boolean).map((caption) => {
      const copy = caption.cloneNode(true);
      for (const control of copy.querySelectorAll("button")) control.remove();
      return words(copy);
    });
    for (const caption of [`${document.title}: ${name}`, ...captions]) {
      for (const line of caption.match(new RegExp(`\\S.{0,${LINE_LETTERS}}(?=\\s|$)|\\S+`, "gu")) ?? []) {
        add(key, "text", { x: 8, y: (y += LINE) }, line);
      }
    }
    const height = Math.ceil(y + LINE / 2);
    for (const [side, value] of Object.entries({ width: WIDTH, height, viewBox: `0 0 ${WIDTH} ${height}` })) {
      root.setAttribute(side, value);
    }
    return new XMLSerializer().serializeToString(root);
  }

  const headings = [...document.querySelectorAll("h2")];
  const headingOf = (element) =>
    headings.findLast((heading) => heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);

  for (const table of document.querySelectorAll("table:not(.remarks)")) {
    const title = table.caption ?? headingOf(table);
    const name = title ? words(title) : "verdict";
    const frame = Object.assign(document.createElement("div"), { className: "table" });
    table.replaceWith(frame);
    frame.append(table, button("CSV", name, "text/csv", () => csv(table)));
    if (frame.closest(".saved-only")) frame.lastChild.prepend(`${name} as `);
  }
  for (const figure of document.querySelectorAll("figure:has(svg)")) {
    const name = figure.getAttribute("aria-label") ?? figure.querySelector("svg").getAttribute("aria-label") ?? "figure";
    figure.append(button("SVG", name, "image/svg+xml", () => picture(figure, name)));
  }
})();
