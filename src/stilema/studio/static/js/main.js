// The shell: which job is shown, and what concerns every screen.
import "./focus.js";
import "./theme.js";
import { Refusal, refusedEntry, workspace } from "./api.js";
import { takeDropped } from "./attribute/adding.js";
import { showAttribute } from "./attribute/screen.js";
import { showBin } from "./bin.js";
import { isTyping } from "./dom.js";
import { jobs } from "./jobs.js";
import { takeDrops } from "./picking.js";
import { showPlay } from "./play/screen.js";
import { route } from "./route.js";
import { connect, on } from "./socket.js";
import { toast, undoLatest } from "./toasts.js";

const SCREENS = { attribute: showAttribute, play: showPlay, bin: showBin };
const lastPlaces = {};
const byId = (id) => document.getElementById(id);
const stoppedNotice = [...byId("offline").childNodes];

function show() {
  const job = Object.hasOwn(SCREENS, route().job) ? route().job : "home";
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== job;
  for (const link of document.querySelectorAll(".top nav a")) {
    const isCurrent = link.dataset.job === job;
    link.ariaCurrent = isCurrent ? "page" : null;
    // A job's link leads back to where one was in it or, from within, to its start.
    link.hash = isCurrent ? job : (lastPlaces[link.dataset.job] ?? link.dataset.job);
  }
  lastPlaces[job] = location.hash;
  for (const showScreen of Object.values(SCREENS)) showScreen();
}

function ignoreOnControls(event) {
  if (!event.target.closest("button, a")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("hashchange", show);
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  toast(event.reason.message, { trouble: true });
});
addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.repeat && !isTyping(event)) undoLatest();
});
// One gesture acts once. Its second half would land on whatever has moved under the pointer.
addEventListener("click", (event) => event.detail > 1 && ignoreOnControls(event), { capture: true });
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
on("notice", ({ text }) => toast(text));
on("open", () => (byId("offline").hidden = true));
on("close", async () => {
  byId("offline").hidden = false;
  const reason = await refusedEntry();
  byId("offline").replaceChildren(...(reason ? [reason] : stoppedNotice));
});
takeDrops(document.body, takeDropped);
byId("folder").textContent = workspace.folder;
connect();
show();
jobs.refresh();
