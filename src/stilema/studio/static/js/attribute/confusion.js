// Which style was taken for which. It is drawn with attributes alone, so its download looks the same.
import { h } from "../dom.js";

const [LETTER, LINE, LINE_LETTERS, TOP] = [7.2, 16, 22, 44];

export function confusionMatrix({ styles, confusion }) {
  const width = Math.max(44, Math.min(130, 300 / styles.length));
  // Names too long to head a column are numbered instead of being cut.
  const isNumbered = styles.some((style) => style.length * LETTER > width);
  const names = styles.map((style, index) => linesOf(isNumbered ? `${style} (${index + 1})` : style));
  const left = 14 + LETTER * Math.max(8, ...names.flat().map((line) => line.length));
  const height = Math.max(34, 4 + LINE * Math.max(...names.map((lines) => lines.length)));
  const middle = (row) => TOP + (row + 0.5) * height + 4.5;
  const label = (text, x, y, anchor, more = {}) => h("text", { x, y, "text-anchor": anchor, ...more }, text);
  const cells = confusion.flatMap((row, truth) => row.map((count, guess) => {
    const [x, y, share] = [left + guess * width, TOP + truth * height, count / row.reduce((a, b) => a + b)];
    const fill = truth === guess ? "#008a66" : count ? "#d55e00" : "#888";
    return [
      h("rect", { x: x + 1, y: y + 1, width: width - 2, height: height - 2, rx: 4, fill, "fill-opacity": 0.1 + 0.45 * share }),
      label(`${count}`, x + width / 2, middle(truth), "middle", { "font-weight": count ? "bold" : "normal" }),
    ];
  }));
  const [fullWidth, fullHeight] = [left + styles.length * width, TOP + styles.length * height];
  const spoken = styles.map((style, row) => `${style} was taken for ${styles.map((other, column) => `${other} ${confusion[row][column]} times`).join(", ")}`);
  const frame = { viewBox: `0 0 ${fullWidth} ${fullHeight}`, width: fullWidth, role: "img", "aria-label": spoken.join(". ") };
  return h("svg.confusion", { ...frame, fill: "currentColor", "font-family": "Helvetica, Arial, sans-serif", "font-size": 13 },
    label("taken for", (left + fullWidth) / 2, 13, "middle", { opacity: 0.7 }),
    label("labelled", left - 10, 35, "end", { opacity: 0.7 }),
    names.map((lines, index) => [
      label(isNumbered ? `(${index + 1})` : styles[index], left + (index + 0.5) * width, 35, "middle"),
      lines.map((line, number) => label(line, left - 10, middle(index) + (number - (lines.length - 1) / 2) * LINE, "end")),
    ]),
    cells);
}

function linesOf(text) {
  return text.match(new RegExp(`\\S.{0,${LINE_LETTERS - 1}}(?= |$)|\\S{${LINE_LETTERS}}`, "gu"));
}
