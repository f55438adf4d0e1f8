// Shared material: where a pattern occurs, typed or chosen in a score, and what a score borrows.
import { button, h, redraw, select, tabs } from "../dom.js";
import { icon } from "../icons.js";
import { address, go } from "../route.js";
import { fileAndPiece, folderOf, library, stylesByFile } from "./library.js";
import { offerPieces, paper, paperDownload } from "./paper.js";
import { pieceAddress } from "./styles.js";
import { awaited } from "./waiting.js";

const WORDS = {
  choose: { doing: "Engraving the score…", failed: "The score was not engraved" },
  search: { doing: "Searching…", failed: "Nothing was searched" },
  borrowings: { doing: "Comparing the scores…", failed: "They were not compared" },
};
const SWITCHES = { any_rhythm: "Any rhythm", exact: "Exact only", inversion: "Inverted too", retrograde: "Backwards too" };
const LEAST_NOTES = 3;
let onchosen = () => {};

addEventListener("message", ({ source, data }) => {
  const isFromScore = source === document.querySelector("iframe.paper")?.contentWindow;
  if (isFromScore && Array.isArray(data.chosen)) onchosen(data.chosen.filter(Number.isInteger));
});

/** In the address, `find` is the view, `among` a collection or none for the loose scores, and `of` a score's path. */
export function searchView() {
  const [heading, extras, controls, sheet] = [h("div.group"), h("div.group"), h("div.toolbar"), h("div.sheet")];

  function update({ job, ...place }) {
    const { collections, scores } = library.value;
    const { of, piece, bars, notes, typed } = place;
    const view = of && Object.hasOwn(WORDS, place.find) ? place.find : "search";
    const collection = collections.find(({ name }) => name === place.among);
    const change = (changes) => go(job, { ...place, ...changes });
    const link = (find, label) => [label, address(job, { ...place, find }), find === view];
    const folders = [...collections.map(({ name }) => [name, name]), ["", "the loose scores"]];
    redraw(heading, [place, folders], () => [
      h("a.button", { href: origin(place) }, icon("back"), of ? of.split("/").at(-1) : (collection?.name ?? "Back")),
      of && tabs("Shared material", [link("choose", "Choose notes"), link("search", "Hits"), link("borrowings", "Its sources")]),
      h("label.inline", "Among", select("Among", folders, collection?.name ?? "", (among) => change({ among }))),
    ]);
    redraw(controls, place, () => (view === "search" ? patternForm(place, change) : spanForm(view, place, change)));
    offerPieces(collection ? { files: stylesByFile(collection), open: (file) => (location.hash = pieceAddress(collection.name, file)) } : looseScores(scores));

    const request = { folder: collection ? folderOf(collection.name) : "scores", score: of, piece: Number(piece) || 1, bars };
    if (view === "search") {
      for (const name of Object.keys(SWITCHES)) request[name] = Boolean(place[name]);
      Object.assign(request, { typed, notes: notes?.split(",").map(Number) });
    }
    // The notes that were chosen stay while another folder is.
    redraw(sheet, view === "choose" ? [of, piece, bars] : [view, request, collection?.version ?? scores], () => {
      extras.replaceChildren();
      if (view === "search" && !typed && !notes) return invitation();
      return awaited(`material/${view}`, request, WORDS[view], ({ page }) => {
        if (view !== "choose") extras.append(paperDownload(page));
        chosen = [];
        return paper(page);
      });
    });
  }

  let chosen = [];

  function spanForm(view, { bars }, change) {
    const onchange = ({ target }) => change({ bars: target.value.trim(), notes: null });
    const find = button("", () => change({ find: "search", notes: chosen.join(), typed: null }), { kind: "primary" });
    onchosen = (rows) => {
      chosen = rows;
      find.disabled = rows.length < LEAST_NOTES;
      find.textContent = find.disabled ? "Find the chosen notes" : `Find these ${rows.length} notes`;
    };
    onchosen(chosen);
    const box = h("input.bars", { type: "text", value: bars ?? "", placeholder: "all", "aria-label": "Bars", maxlength: 20, autocomplete: "off", onchange });
    return h("div.group", h("label.inline", "Bars", box), view === "choose" && find);
  }

  return { element: h("div.document", h("div.toolbar", heading, extras), controls, sheet), update };
}

function patternForm(place, change) {
  const placeholder = place.notes ? "The chosen notes" : "G2 A B ^c4  or  4g 8a 8b 2cc#";
  const box = h("input", { type: "text", value: place.typed ?? "", placeholder, "aria-label": "Pattern", size: 32, maxlength: 2000, autocomplete: "off", spellcheck: "false" });
  const submit = (changes) => change({ typed: box.value.trim(), notes: !box.value.trim() && place.notes, ...changes });
  box.addEventListener("keydown", ({ key }) => key === "Enter" && submit());
  const switches = Object.entries(SWITCHES).map(([name, label]) =>
    h("label.inline", h("input", { type: "checkbox", checked: Boolean(place[name]), "aria-label": label, onchange: ({ target }) => submit({ [name]: target.checked && "on" }) }), label));
  return h("div.group", box, button("Search", () => submit(), { kind: "primary" }), switches);
}

function invitation() {
  return h("div.message",
    h("h2", "Where does a subject occur?"),
    h("p", "Type its notes in ABC or kern, with & between two voices. Or open a score, go to Shared material, and choose them there."));
}

function looseScores(scores) {
  const open = (name) => {
    const [score, piece] = fileAndPiece(name);
    go("attribute", { score, piece });
  };
  return { files: new Map(scores.map(({ name }) => [name, ""])), open };
}

/** The address of the score or the collection that the user came from. */
function origin({ of, piece, among }) {
  const [shelf, name, ...file] = of?.split("/") ?? [];
  if (shelf === "scores") return address("attribute", { score: name, piece });
  return address("attribute", { collection: name ?? among, file: file.join("/"), piece });
}
