// Runs inside a report that the studio frames, where it can only pass messages to the studio.
ondragover = (event) => (event.preventDefault(), parent.postMessage("dragover", "*"));
ondrop = (event) => event.preventDefault();

// The studio says which pieces it has. Each that the report names gets its buttons.
onmessage = ({ source, data: { files, canMove } }) => {
  if (source !== parent) return;
  for (const old of document.querySelectorAll(".in-studio")) old.remove();
  for (const place of document.querySelectorAll("[data-file]")) {
    const { file: path, suggested } = place.dataset;
    const parts = path.split(/[\\/]/);
    // A tune of a book, as in "book.abc#3", is the studio's if its book is.
    const styleOf = (name) => files.get(name) ?? files.get(name.replace(/#\d+$/, ""));
    const file = parts.map((_, index) => parts.slice(index).join("/")).find((each) => styleOf(each) !== undefined);
    const action = (textContent, message) => Object.assign(document.createElement("button"), {
      textContent,
      ariaLabel: `${textContent}: ${file}`,
      style: "margin: 0 0.4em; padding: 0; border: 0; background: none; color: #0063a0; font: 0.8em sans-serif; text-decoration: underline; cursor: pointer",
      onclick: () => parent.postMessage(message, "*"),
    });
    const tools = Object.assign(document.createElement("span"), { className: "in-studio" });
    if (!file) tools.append(" (moved or deleted)");
    else tools.append(action("Open", { open: file }));
    if (canMove && suggested && files.has(file) && styleOf(file) !== suggested) tools.append(action(`Move to ${suggested}…`, { move: file, suggested }));
    const cell = [...(place.cells ?? [])].find(({ textContent }) => textContent.includes(parts.at(-1)));
    (cell ?? place).append(tools);
  }
};
parent.postMessage("ready", "*");
