// Links the engraved notes with the passages and rules that speak of them.
(() => {
  const pinned = document.getElementById("pinned");
  const notesOf = (element) =>
    element.dataset.rows.split(" ").map((row) => document.getElementById(`n${row}`)).filter(Boolean);

  function mark(notes) {
    for (const note of document.querySelectorAll(".marked")) note.classList.remove("marked");
    for (const note of notes) note.classList.add("marked");
  }

  function pin(sections) {
    const copies = sections.map((section) => section.cloneNode(true));
    for (const copy of copies) {
      copy.removeAttribute("id");
      for (const figure of copy.querySelectorAll("figure")) figure.remove();
    }
    pinned.lastElementChild.replaceChildren(...copies);
    pinned.hidden = false;
  }

  function close() {
    pinned.hidden = true;
    mark([]);
  }

  function numberAbove(note, text) {
    const number = document.createElementNS(note.namespaceURI, "text");
    const bar = note.closest(".measure");
    number.setAttribute("x", note.getBBox().x - 330);
    number.setAttribute("y", bar.querySelector(".staff > path").getBBox().y - 170);
    number.setAttribute("fill", note.getAttribute("color"));
    number.classList.add("passage-number");
    number.textContent = text;
    return bar.appendChild(number);
  }

  document.querySelectorAll(".passage").forEach((passage, index) => {
    const notes = notesOf(passage);
    if (!notes.length) return;
    const rules = [...passage.querySelectorAll(".to-rule")].map((link) =>
      document.querySelector(link.getAttribute("href")),
    );
    for (const target of [...notes, numberAbove(notes[0], index + 1)]) {
      target.classList.add("in-passage");
      target.addEventListener("click", () => {
        pin([passage, ...rules]);
        mark(notes);
        pinned.querySelector("button.play").click();
      });
    }
  });

  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link) return;
    event.preventDefault();
    if (link.dataset.rows) {
      mark(notesOf(link));
      if (!pinned.contains(link)) pin([link.closest(".rule")]);
    }
    document.querySelector(link.getAttribute("href"))?.scrollIntoView({ block: "center" });
  });
  pinned.firstElementChild.addEventListener("click", close);
  document.addEventListener("keydown", (event) => event.key === "Escape" && close());
})();
