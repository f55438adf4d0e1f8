// One collection: its styles and model, its groups, and the studies of it.
import { button, h, redraw, select, tabs } from "../dom.js";
import { downloadLink } from "../downloads.js";
import { icon, iconButton } from "../icons.js";
import { isBusy, showJob } from "../jobs.js";
import { address, go } from "../route.js";
import { isUploading, showUploads } from "../uploads.js";
import { groupsView } from "./groups.js";
import { folderOf, library, stylesByFile, tell } from "./library.js";
import { modelCard } from "./model.js";
import { movePiece, renameCollection } from "./moving.js";
import { offerPieces, paper, paperDownload } from "./paper.js";
import { pieceAddress, stylesList } from "./styles.js";

const twoStyles = ({ styles }) => styles.length < 2 && "Add two styles or more first.";
const STUDIES = {
  explore: {
    label: "Explore",
    question: "Which pieces are alike?",
    method: "A map and a tree of all the pieces, with each one’s nearest. They need no styles.",
    action: "Draw the map",
    lacks: ({ styles, unlabelled }) => !styles.length && !unlabelled.length && "Add three pieces or more first.",
  },
  audit: {
    label: "Audit",
    question: "Which pieces may be mislabelled?",
    method: "Each piece is judged by a model that never saw it. The most doubtful come first.",
    action: "Run the audit",
    lacks: twoStyles,
  },
  compare: {
    label: "Compare",
    question: "What sets these styles apart?",
    method: "It looks for the habits that one style has and the others lack.",
    action: "Compare the styles",
    lacks: twoStyles,
  },
  hold_out: {
    label: "Hold out",
    question: "Has it learned the style, or the edition?",
    method: "It leaves out one edition, genre or other value at a time, and is tested on that. A fall in accuracy shows that it leans on that column.",
    action: "Run the test",
    lacks: (collection) => twoStyles(collection) || (!collection.columns.length &&
      "This needs a column such as edition or genre. List the pieces in a manifest.csv, with path, style and that column, and drop it here."),
  },
};

function habitsButton(collection) {
  const save = async ({ currentTarget: control }) => {
    control.disabled = true;
    const { name } = await tell(collection, "habits").finally(() => (control.disabled = false));
    downloadLink("Habits", `reports/${name}`).click();
  };
  return button([icon("download"), "Habits"], save, { title: "Each piece’s named habits, and their definitions, as CSV" });
}

function piecesOf(collection) {
  const open = (file) => (location.hash = pieceAddress(collection.name, file));
  return { files: stylesByFile(collection), open, move: (file, style) => movePiece(collection, file, style) };
}

export function collectionView() {
  const [toolbar, adding, job, notice, body] = [h("div.toolbar"), h("div"), h("div"), h("div.notice"), h("div.sheet")];
  let groups;

  function update({ view, column }, collection) {
    const { name, pages, columns } = collection;
    const [folder, study] = [folderOf(name), Object.hasOwn(STUDIES, view) ? view : null];
    const shown = study ?? (view === "groups" ? view : null);
    const isFree = !isBusy(folder) && !isUploading(folder);
    const choosesColumn = study === "hold_out" && !STUDIES[study].lacks(collection);
    column = choosesColumn ? [column, pages[study]?.column, columns[0]].find((each) => columns.includes(each)) : undefined;
    const page = pages[study]?.column === column ? pages[study]?.page : undefined;
    const link = (to, label) => [label, address("attribute", { collection: name, view: to }), to === shown];
    const chooseColumn = (chosen) => go("attribute", { collection: name, view, column: chosen });
    redraw(toolbar, [shown, page, column, columns, isFree], () => [
      h("div.group",
        h("div.titled", h("h1", name), isFree && iconButton("pencil", "Rename the collection", () => renameCollection(name))),
        tabs("Views of the collection", [link(null, "Styles"), link("groups", "Groups"), ["Search", address("attribute", { find: "search", among: name })], ...Object.entries(STUDIES).map(([to, { label }]) => link(to, label))])),
      h("div.group",
        choosesColumn && h("label.inline", "Column", select("Column", columns.map((each) => [each, each]), column, chooseColumn)),
        study === "compare" && habitsButton(name),
        page && paperDownload(page)),
    ]);
    showUploads(adding, folder, isUploading(folder) ? [] : [...collection.problems, ...(collection.model?.skipped ?? [])]);
    showJob(job, folder);
    const lack = study && STUDIES[study].lacks(collection);
    const run = () => button(STUDIES[study].action, () => tell(name, study, { column }), { kind: "primary", disabled: !isFree || Boolean(lack) });
    const isStale = Boolean(page && pages[study].is_stale);
    redraw(notice, [isStale, study, isFree, lack, column], () => isStale && h("div.callout", h("p", "The collection has changed since this page was made."), run()));
    offerPieces(piecesOf(collection));
    if (shown === "groups") {
      redraw(body, shown, () => (groups = groupsView(name)).element);
      if (!isUploading(folder)) groups.update(collection);
    } else if (!study) {
      const backgrounds = library.value.collections.map((each) => each.name);
      redraw(body, [collection, isFree, backgrounds], () => h("div.collection", h("div", stylesList(collection)), h("div", modelCard(collection, isFree))));
    } else if (page) {
      redraw(body, page, () => paper(page));
    } else {
      const { question, method } = STUDIES[study];
      redraw(body, [study, isFree, lack, column], () => h("div.message", h("h2", question), h("p", lack || method), run()));
    }
  }

  return { element: h("div.document", toolbar, adding, job, notice, body), update };
}
