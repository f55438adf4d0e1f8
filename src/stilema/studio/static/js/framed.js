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
      style: "margin: 0.15em 0 0.15em 0.4em; font: inherit; font-size: 0.85em; cursor: pointer",
      onclick: () => parent.postMessage(message, "*"),
    });
    const tools = Object.assign(document.createElement(place.matches("tr") ? "td" : "span"), { className: "in-studio", style: "white-space: nowrap" });
    if (!file) tools.append(" moved or deleted");
    else tools.append(action("Open", { open: file }));
    if (canMove && suggested && files.has(file) && styleOf(file) !== suggested) tools.append(action(`Move to ${suggested}…`, { move: file, suggested }));
    place.append(tools);
  }
};
parent.postMessage("ready", "*");
