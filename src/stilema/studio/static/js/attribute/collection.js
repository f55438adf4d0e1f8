// One collection: its styles and their files, training, and the audit and comparison of it.
import { post, styleColour } from "../api.js";
import { button, h, redraw, styleName, tabs } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { isBusy, showJob } from "../jobs.js";
import { pick, takeDrops } from "../picking.js";
import { address } from "../route.js";
import { counted } from "../words.js";
import { accuracyCard } from "./accuracy.js";
import { addFolders, addPieces, noteUnreadFiles, unreadFiles, uploads } from "./adding.js";
import { groupsView } from "./groups.js";
import { deleteWithUndo } from "./library.js";
import { paper, paperDownloads } from "./paper.js";

const STUDIES = {
  audit: ["Audit", "Which pieces may be mislabelled?", "Each piece is judged by a model that never saw it. The most doubtful come first.", "Run the audit"],
  compare: ["Compare", "What sets these styles apart?", "It looks for the habits that one style has and the others lack.", "Compare the styles"],
};

export function collectionView() {
  const [toolbar, adding, job, body] = [h("div.toolbar"), h("div"), h("div"), h("div.sheet")];

  function update({ view }, collection) {
    const { name, pages } = collection;
    const study = Object.hasOwn(STUDIES, view) ? view : null;
    const grouping = view === "groups";
    const upload = uploads.get(name);
    const canStart = collection.styles.length > 1 && !isBusy(`corpora/${name}`) && !upload;
    const start = (work) => () => post(`collections/${encodeURIComponent(name)}/${work}`);
    const link = (label, to) => [label, address("attribute", { collection: name, view: to }), to === (grouping ? view : study)];
    redraw(toolbar, [study, grouping, pages[study]], () => [
      h("div.group", h("h1", name), tabs("Views of the collection", [link("Styles", null), link("Groups", "groups"), ...Object.entries(STUDIES).map(([to, [label]]) => link(label, to))])),
      h("div.group", pages[study] && paperDownloads(pages[study])),
    ]);
    redraw(adding, upload ?? null, () =>
      upload && h("div.job", h("strong", "Adding files"), h("span.faint", `${upload.done} of ${upload.total}`), h("progress", { value: upload.done / upload.total })));
    showJob(job, `corpora/${name}`);
    if (grouping) {
      redraw(body, [view, name, collection.styles], () => groupsView(collection));
    } else if (!study) {
      const unread = unreadFiles(name);
      redraw(body, [collection, canStart, unread], () =>
        h("div.collection", h("div", stylesList(collection), unreadList(collection, unread)), accuracyCard(collection, canStart && start("train"))));
    } else if (pages[study]) {
      redraw(body, pages[study], () => paper(pages[study]));
    } else {
      const [, question, method, action] = STUDIES[study];
      redraw(body, [study, canStart, collection.styles.length], () =>
        h("div.message", h("h2", question), h("p", collection.styles.length > 1 ? method : "Add two styles or more first."),
          button(action, start(study), { kind: "primary", disabled: !canStart })));
    }
  }

  return { element: h("div.document", toolbar, adding, job, body), update };
}

function stylesList(collection) {
  const chooseFolder = async () => addFolders(await pick({ folder: true }));
  const more = collection.has_manifest
    ? h("p.faint", "This collection follows its manifest.csv. Edit that file to add or remove pieces.")
    : h("div.dropzone.small", icon("folder"), h("p", h("strong", "Drop a folder of scores for each style."), " The style takes its name."),
        button("Choose a folder…", chooseFolder));
  return [collection.styles.map((style, index) => styleRow(collection, style, index)), more];
}

function styleRow(collection, { name, files }, index) {
  const add = (picked) => addPieces(collection.name, picked.map(({ file, folders }) => ({ file, style: name, within: folders })));
  const editable = !collection.has_manifest;
  const fileRow = (path) => {
    const file = path.split("/").slice(3).join("/") || path.split("/").at(-1);
    return h("li", h("span", file), editable && iconButton("bin", `Delete ${file}`, () => deleteWithUndo(file, [path])));
  };
  const folders = [...new Set(files.map((path) => path.split("/").slice(0, 3).join("/")))];
  const row = h("div.card.style-row",
    h("details",
      h("summary", { "data-key": name }, styleName(name, styleColour(index)), h("span.faint", counted(files.length, "file"))),
      h("ul", files.map(fileRow))),
    editable && h("div.tools",
      iconButton("plus", `Add scores to ${name}`, async () => add(await pick())),
      iconButton("bin", `Delete the style ${name}`, () => deleteWithUndo(`the style ${name}`, folders))));
  return editable ? takeDrops(row, add) : row;
}

function unreadList({ name, skipped }, unread) {
  const reasons = [...unread, ...skipped];
  return reasons.length > 0 && h("details.unread", { open: reasons.length < 5 },
    h("summary", { "data-key": "unread" }, `${counted(reasons.length, "file")} could not be used`),
    h("ul", reasons.map((reason) => h("li", reason))),
    unread.length > 0 && button("Clear", () => noteUnreadFiles(name, [])));
}
