// Files from the user's disk, dropped or chosen. Each comes with the folders that lead to it.
import { h } from "./dom.js";

const isVisible = ({ file, folders }) => [...folders, file.name].every((name) => !/^(\.|__MACOSX)/.test(name));

export function pick({ folder = false, multiple = true } = {}) {
  return new Promise((resolve) => {
    const placed = (file) => ({ file, folders: file.webkitRelativePath.split("/").slice(0, -1) });
    const onchange = ({ target }) => resolve([...target.files].map(placed).filter(isVisible));
    h("input", { type: "file", multiple, webkitdirectory: folder, onchange, oncancel: () => resolve([]) }).click();
  });
}

let hovered = null;

function hoverOver(element) {
  if (element === hovered) return;
  hovered?.classList.remove("dropping");
  (hovered = element)?.classList.add("dropping");
}

// A report's frame keeps its events to itself, and says when a file is dragged over it.
addEventListener("message", ({ data }) => data === "dragover" && hoverOver(document.body));
// A file that is held still sends no events, so time cannot tell that a drag is over.
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || hoverOver(null));
addEventListener("pointermove", () => hoverOver(null));

/** Let `element` take drops. It has the class "dropping" while something hovers over it. */
export function takeDrops(element, receive) {
  element.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    hoverOver(element);
  });
  element.addEventListener("drop", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    hoverOver(null);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry, []) : { file: item.getAsFile(), folders: [] };
    });
    await receive((await Promise.all(found)).flat().filter(isVisible));
  });
  return element;
}

async function filesIn(entry, folders) {
  if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), folders }];
  const reader = entry.createReader();
  const found = [];
  // A folder is listed a hundred entries at a time.
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const child of batch) found.push(await filesIn(child, [...folders, entry.name]));
  }
  return found.flat();
}
