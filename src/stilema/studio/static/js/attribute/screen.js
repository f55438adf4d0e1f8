// The Attribute screen: a list of the user's work, beside the part of it that is open.
import { deleteWithUndo } from "../bin.js";
import { button, h, redraw } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { jobs } from "../jobs.js";
import { pick } from "../picking.js";
import { address, route } from "../route.js";
import { showUploads, watchUploads } from "../uploads.js";
import { listed } from "../words.js";
import { addFolders, addScores, addUnlabelled, newCollection, openExample } from "./adding.js";
import { collectionView } from "./collection.js";
import { chosenModel, library } from "./library.js";
import { scoreView } from "./score.js";
import { searchView } from "./search.js";
import { togetherView } from "./together.js";

const shelf = h("nav.shelf", { "aria-label": "Your work" });
const [adding, stand] = [h("div.adding"), h("div.stand")];
const desk = h("div.desk", adding, stand);
document.getElementById("attribute").append(shelf, desk);
const chooseScores = async () => addScores(await pick());

export async function showAttribute() {
  draw();
  if (route().job === "attribute") await library.refresh();
}

let update = () => {};

function draw() {
  const place = route();
  // A report that is only hidden would go on playing.
  if (place.job !== "attribute" || !library.value) return redraw(stand, null, () => null);
  const { scores, collections } = library.value;
  const score = scores.find(({ name }) => name === place.score);
  const collection = collections.find(({ name }) => name === place.collection);
  const file = collection && place.file;
  const lists = [scores, collections].map((list) => list.map(({ name }) => name));
  redraw(shelf, [lists, score?.name, collection?.name], () => shelfContent(...lists, score?.name, collection?.name));
  redraw(stand, [score?.name, collection?.name, file, Boolean(place.together), Boolean(place.find)], () => {
    const view = score || file ? scoreView() : collection ? collectionView() : place.together ? togetherView() : place.find ? searchView() : welcomeView();
    update = view.update;
    return view.element;
  });
  adding.hidden = Boolean(collection);
  showUploads(adding, "scores");
  update(place, score ?? collection);
}

function shelfContent(scores, collections, openScore, openCollection) {
  const entry = (name, kind, folder, isOpen) =>
    h("li", { class: isOpen && "open" },
      h("a", { href: address("attribute", { [kind]: name }), "aria-current": isOpen && "page" },
        icon(kind === "score" ? "score" : "folder"), h("span", name)),
      iconButton("bin", `Delete ${name}`, () => deleteWithUndo(name, { path: `${folder}/${name}` })));
  return [
    h("div.heading", h("h2", "Scores"), iconButton("plus", "Add scores", chooseScores)),
    scores.length
      ? h("ul", scores.map((name) => entry(name, "score", "scores", name === openScore)))
      : h("p.faint", "The scores you drop are kept here."),
    h("div.heading", h("h2", "Your styles"), iconButton("plus", "New collection", () => newCollection())),
    collections.length
      ? h("ul", collections.map((name) => entry(name, "collection", "corpora", name === openCollection)))
      : h("p.faint", "Collections of your own composers, periods or regions."),
  ];
}

function welcomeView() {
  const knows = h("p.faint");
  const element = h("div.welcome",
    h("div.dropzone",
      icon("score"),
      h("h1", "Drop a score here"),
      h("p.lead", "See whose style it is in, which bars show it, and why."),
      h("div.actions",
        button("Choose a score…", chooseScores, { kind: "primary" }),
        button("Try a doubtful Bach chorale", () => openExample("scores", "score"))),
      h("p.faint", "MusicXML, Humdrum kern, MEI, ABC or MIDI"),
      knows),
    h("div.card.aside",
      h("div", h("h2", "Teach it your own styles"), h("p", "Drop a folder of scores for each composer, period or region.")),
      h("div.actions",
        button("Choose a folder…", async () => addFolders(await pick({ folder: true }))),
        button("Try Bach and Palestrina", () => openExample("collections", "collection")))),
    h("div.card.aside",
      h("div", h("h2", "Explore scores without names"), h("p", "See which works are alike, whoever wrote them.")),
      button("Choose their folder…", async () => addUnlabelled(await pick({ folder: true })))));
  const update = () => {
    const { shown_styles: styles = [], values = [] } = chosenModel() ?? {};
    const sentences = [
      styles.length > 1 ? `It knows ${listed(styles)}.` : styles[0] && `It asks whether a piece is by ${styles[0]}.`,
      values[0] && `It estimates ${listed(values)}.`,
    ];
    knows.textContent = sentences.filter(Boolean).join(" ");
  };
  return { element, update };
}

library.watch(draw);
jobs.watch(draw);
watchUploads(draw);
