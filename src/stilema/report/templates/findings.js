// Links the picture of the music with the passages and rules that speak of it.
// What can be marked has the id n<row>: a note of a score, or a passage of a performance.
(() => {
  const PLAYED_AFTER_A_NOTE_SECONDS = 4;
  const LETTER_WIDTH = 165;
  const notes = JSON.parse(document.getElementById("notes")?.textContent ?? "null");
  const pinned = document.getElementById("pinned");
  const [close, replay, cards] = pinned.children;
  const rowsOf = (element) => element.dataset.rows.split(" ").map(Number);
  const rowOf = (element) => Number(/^n(\d+)/.exec(element.id)[1]);
  const drawn = new Map();
  for (const element of document.querySelectorAll(".music g[id^='n']")) {
    drawn.set(rowOf(element), [...(drawn.get(rowOf(element)) ?? []), element]);
  }
  const passages = [...document.querySelectorAll(".passage")];

  function mark(elements) {
    for (const element of document.querySelectorAll(".marked")) element.classList.remove("marked");
    for (const element of elements) element.classList.add("marked");
  }

  // All that sounds between two times, as the player takes it.
  function between(start, end, prefix = "n") {
    return JSON.stringify(
      notes.flatMap(([onset, seconds, key], row) => {
        const [from, to] = [Math.max(onset, start), Math.min(onset + seconds, end)];
        return to - from > 0.01 ? [[from - start, to - from, key, `${prefix}${row}`]] : [];
      }),
    );
  }

  function sound(rows, prefix) {
    if (!notes) return passages[rows[0]].querySelector("button.play")?.dataset.notes;
    const onsets = rows.map((row) => notes[row][0]);
    const releases = rows.map((row) => notes[row][0] + notes[row][1]);
    return between(Math.min(...onsets), Math.max(...releases), prefix);
  }

  function start(button, played) {
    if (button?.getAttribute("aria-pressed") === "true") button.click();
    if (!played) return;
    button.dataset.notes = played;
    button.click();
  }

  // The cards go into the page under the music, so they never lie over it.
  function show(shown, rows, played = sound(rows)) {
    const elements = rows.flatMap((row) => drawn.get(row) ?? []);
    if (!elements.length) return start(replay, played);
    const figures = [...document.querySelectorAll(".music figure")].filter((figure) =>
      elements.some((element) => figure.contains(element)),
    );
    const copies = shown.map((card) => card.cloneNode(true));
    for (const copy of copies) {
      copy.removeAttribute("id");
      copy.dataset.card = shown[copies.indexOf(copy)].id;
      for (const part of copy.querySelectorAll("figure, button")) part.remove();
    }
    cards.replaceChildren(...copies);
    figures.slice(0, 2).at(-1).after(pinned);
    pinned.hidden = !shown.length;
    replay.hidden = !played;
    mark(elements);
    start(replay, played);
    return [figures[0], elements[0]];
  }

  function goTo(card, rows) {
    const [figure, first] = show([card], rows) ?? [];
    figure?.scrollIntoView({ block: "start" });
    first?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  function explain(row, passage = passages.find((card) => rowsOf(card).includes(row))) {
    const links = [...document.querySelectorAll(".rule[id] a[data-rows]")].filter((link) => rowsOf(link).includes(row));
    const rules = passage
      ? [...passage.querySelectorAll(".to-rule")].map((link) => document.querySelector(link.hash))
      : links.map((link) => link.closest(".rule"));
    const [source] = passage ? [passage] : links;
    if (source) show([...new Set([passage, ...rules].filter(Boolean))], rowsOf(source));
    else show([], [row], between(notes[row][0], notes[row][0] + PLAYED_AFTER_A_NOTE_SECONDS));
  }

  // Over each system that a passage reaches: a line as long as its notes, its number and its style.
  function bracket(passage, number) {
    const excerpt = rowsOf(passage).flatMap((row) => [...passage.querySelectorAll(`#${passage.dataset.prefix}${row}`)]);
    const inScore = rowsOf(passage).flatMap((row) => drawn.get(row) ?? []);
    const notesBySystem = Map.groupBy([...inScore, ...excerpt], (note) => note.closest("g.system"));
    return [...notesBySystem].map(([system, own]) => {
      const boxes = own.map((note) => note.getBBox());
      const [left, right] = [Math.min(...boxes.map((box) => box.x)), Math.max(...boxes.map((box) => box.x + box.width))];
      const top = Math.min(...[...system.querySelectorAll(".measure")].map((bar) => bar.getBBox().y));
      return { system, left, right, top, passage, number, colour: own[0].getAttribute("color") };
    });
  }

  function draw({ system, left, right, top, passage, number, colour }) {
    const add = (tag, attributes) => {
      const element = system.appendChild(document.createElementNS(system.namespaceURI, tag));
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
      return element;
    };
    add("path", { d: `M${left} ${top}v-110H${right}v110`, fill: "none", color: colour, "stroke-width": 40 });
    const text = add("text", { x: left, y: top - 200, class: "passage-number" });
    const named = `${number}. ${passage.dataset.label}`;
    text.textContent = named.length * LETTER_WIDTH < right - left ? named : number;
    if (!passage.contains(system)) text.addEventListener("click", () => explain(rowsOf(passage)[0], passage));
  }

  if (notes) {
    passages.flatMap((passage, index) => bracket(passage, index + 1)).forEach(draw);
    for (const passage of passages) passage.querySelector("button.play").dataset.notes = sound(rowsOf(passage), passage.dataset.prefix);
    const whole = document.getElementById("play-all");
    if (whole) whole.dataset.notes = between(0, Infinity);
  }

  document.addEventListener("click", ({ target }) => {
    const card = target.closest(".passage, .rule");
    const link = target.closest("a[data-rows]");
    const element = target.closest(".music g[id^='n']");
    if (target.closest("button, a:not([data-rows])") || (!link && !getSelection().isCollapsed)) return;
    if (element) explain(rowOf(element));
    else if (card && target.closest("figure")) card.querySelector("button.play").click();
    else if (card) goTo(document.getElementById(card.id || card.dataset.card), rowsOf(link ?? card));
  });
  document.addEventListener("click", (event) => event.target.closest("a[data-rows]") && event.preventDefault());

  function hide() {
    pinned.hidden = true;
    mark([]);
    start(replay, null);
  }
  close.addEventListener("click", hide);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hide());
})();
