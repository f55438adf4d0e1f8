// The Play screen: teaching styles, and playing them, over one bar of inputs.
import { post } from "../api.js";
import { askName } from "../dialogs.js";
import { h, redraw, select, tabs } from "../dom.js";
import { jobs, showJob } from "../jobs.js";
import { takeDrops } from "../picking.js";
import { address, go, route } from "../route.js";
import { dock, openInputs, playFile, showDock } from "./inputs.js";
import { live, showLive } from "./live.js";
import { showPrompt } from "./prompt.js";
import { forgetDecisions } from "./roll.js";
import { stage } from "./stage.js";
import { showTeaching, teaching } from "./teaching.js";

const [toolbar, job] = [h("div.toolbar"), h("div")];
takeDrops(document.getElementById("play"), playFile).append(toolbar, job, teaching, live, dock);
teaching.hidden = live.hidden = true;
let shownSet;

export async function showPlay() {
  if (route().job !== "play") return;
  await stage.refresh();
  await openInputs();
}

function draw() {
  if (!stage.value) return;
  const { sets, set, model } = stage.value;
  if (set.name !== shownSet) forgetDecisions();
  shownSet = set.name;
  const isLive = (route().view ?? (model ? "live" : "teach")) === "live";
  redraw(toolbar, [isLive, sets, set.name], () => [
    tabs("Steps", [
      ["1. Teach", address("play", { view: "teach" }), !isLive],
      ["2. Perform", address("play", { view: "live" }), isLive],
    ]),
    h("label.inline", "Set of styles", select("Set of styles", [...sets.map((name) => [name, name]), ["", "New set…"]], set.name, openSet)),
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
  const name = chosen || (await askName("A new set of styles", "One for each instrument or piece works well. Its name:"));
  if (!name) return;
  await post("stage/set", { name });
  go("play");
}

stage.watch(draw);
jobs.watch(draw);
