// The Play screen: teaching styles, and playing them, over one bar of inputs.
import { post } from "../api.js";
import { deleteWithUndo } from "../bin.js";
import { askName } from "../dialogs.js";
import { button, h, redraw, select, tabs } from "../dom.js";
import { iconButton } from "../icons.js";
import { jobs, showJob } from "../jobs.js";
import { takeDrops } from "../picking.js";
import { renameFolder } from "../renaming.js";
import { address, go, route } from "../route.js";
import { watchUploads } from "../uploads.js";
import { fileBeside } from "./files.js";
import { dock, openInputs, showDock } from "./inputs.js";
import { live, showLive } from "./live.js";
import { showPrompt } from "./prompt.js";
import { forgetDecisions } from "./roll.js";
import { stage } from "./stage.js";
import { showTeaching, teaching } from "./teaching.js";

const [steps, job, sets, trouble] = [h("div"), h("div.working"), h("div.group"), h("div.message", { role: "alert", hidden: true })];
takeDrops(document.getElementById("play"), (picked) => fileBeside(picked, { isPerforming: !live.hidden })).append(h("div.toolbar", steps, job, sets), trouble, teaching, live, dock);
teaching.hidden = live.hidden = true;
let shownSet, deletedSet;

export async function showPlay() {
  if (route().job !== "play") return draw();
  try {
    await stage.refresh();
  } catch (error) {
    if (stage.value) throw error;
    trouble.replaceChildren(h("h2", "Your takes cannot be opened"), h("p", error.message), button("Try again", showPlay));
    trouble.hidden = false;
    return;
  }
  trouble.hidden = true;
  await openInputs();
}

function draw() {
  if (!stage.value) return;
  const { sets: names, set, model, is_example } = stage.value;
  if (names.includes(deletedSet) && route().job === "play") enter(deletedSet);
  if (names.includes(deletedSet)) deletedSet = null;
  if (set.name !== shownSet) {
    forgetDecisions();
    if (shownSet && !model && route().view === "live") history.replaceState(null, "", address("play"));
  }
  shownSet = set.name;
  const isLive = (route().view ?? (model ? "live" : "teach")) === "live";
  redraw(steps, isLive, () =>
    tabs("Steps", [
      ["1. Teach", address("play", { view: "teach" }), !isLive],
      ["2. Perform", address("play", { view: "live" }), isLive],
    ]));
  redraw(sets, [names, set.name], () => [
    is_example && button("Teach it my own playing", () => enter(stage.value.first_set)),
    h("label.inline", "Set", select("Set of takes", [...names.map((name) => [name, name]), ["", "New set…"]], set.name, openSet)),
    h("div.titled",
      iconButton("pencil", "Rename this set", () => renameFolder(set.folder)),
      iconButton("bin", "Delete this set", () => deleteSet(set))),
  ]);
  showJob(job, set.folder);
  teaching.hidden = isLive;
  live.hidden = !isLive;
  showDock();
  showPrompt();
  showTeaching();
  showLive();
}

async function openSet(chosen, menu) {
  menu.value = stage.value.set.name;
  const name = chosen || (await askName("A new set", "One for each instrument or piece works well. Its name:"));
  if (name) await enter(name);
}

/** If that is undone, the set is opened again. */
async function deleteSet({ name, folder }) {
  await deleteWithUndo(`the set ${name}`, { path: folder });
  await stage.refresh();
  deletedSet = name;
  draw();
}

async function enter(name) {
  await post("stage/set", { name });
  await stage.refresh();
  go("play");
}

stage.watch(draw);
jobs.watch(() => stage.value && showJob(job, stage.value.set.folder));
watchUploads(draw);
