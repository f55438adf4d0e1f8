// The styles of a collection, each with its pieces.
import { deleteWithUndo } from "../bin.js";
import { button, h, styleName } from "../dom.js";
import { downloadLink } from "../downloads.js";
import { askAboutFolders } from "../folders.js";
import { icon, iconButton } from "../icons.js";
import { pick, takeDrops } from "../picking.js";
import { renameStyle } from "../renaming.js";
import { address } from "../route.js";
import { counted } from "../words.js";
import { addFolders, addLoose, addPieces } from "./adding.js";
import { fileAndPiece, folderOf } from "./library.js";
import { movePiece } from "./moving.js";

export function stylesList(collection) {
  const { name, styles, unlabelled, has_manifest } = collection;
  const more = has_manifest
    ? [h("p", h("strong", "This collection follows its manifest.csv."), " To change it, edit that file and drop it here, with any new pieces."),
        downloadLink("Manifest", `${folderOf(name)}/manifest.csv`)]
    : [h("p", h("strong", "Drop a folder of scores for each style."), " The style takes its name."),
        h("div.group",
          button("Choose a folder…", async () => addFolders(await pick({ folder: true }))),
          button("Choose scores…", async () => addLoose(collection, await pick())))];
  return [
    styles.map((style) => styleRow(collection, style)),
    unlabelled.length > 0 && h("div.card.style-row", pieces(collection, "", styleName("No style", "var(--edge)"), unlabelled)),
    h("div.dropzone.small", icon("folder"), more),
  ];
}

function styleRow(collection, { name, colour, files }) {
  const row = h("div.card.style-row", pieces(collection, name, styleName(name, colour), files));
  if (collection.has_manifest) return row;
  const add = async (picked) => addPieces(collection.name, await askAboutFolders(name, picked));
  const folder = folderOf(collection.name);
  row.append(h("div.tools",
    iconButton("plus", `Add scores to ${name}`, async () => add(await pick())),
    iconButton("pencil", `Rename the style ${name}`, () => renameStyle(folder, name, collection.styles.map((style) => style.name))),
    iconButton("bin", `Delete the style ${name}`, () => deleteWithUndo(`the style ${name}`, { folder, style: name }))));
  return takeDrops(row, add);
}

function pieces(collection, style, title, files) {
  const pieceRow = (file) => {
    const label = collection.has_manifest ? file : file.slice(file.indexOf("/") + 1);
    return h("li",
      h("a", { href: pieceAddress(collection.name, file) }, label),
      !collection.has_manifest && [
        iconButton("pencil", `Rename or move ${file}`, () => movePiece(collection, file)),
        iconButton("bin", `Delete ${file}`, () => deleteWithUndo(label, { folder: folderOf(collection.name), piece: file })),
      ]);
  };
  return h("details",
    h("summary", { "data-key": `style ${style}` }, title, h("span.faint", counted(files.length, "file"))),
    h("ul", { "data-key": `pieces of ${style}` }, files.map(pieceRow)));
}

export function pieceAddress(collection, name) {
  const [file, piece] = fileAndPiece(name);
  return address("attribute", { collection, file, piece });
}
