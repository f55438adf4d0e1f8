// Sending files to the server. None is lost in silence: it arrives, or its refusal is listed.
import { post, Refusal, Unanswered, upload } from "./api.js";
import { button, h, redraw } from "./dom.js";
import { forget, unsent, writeDown } from "./journal.js";
import { Mirror, pause } from "./mirror.js";
import { on } from "./socket.js";
import { toast } from "./toasts.js";
import { counted } from "./words.js";

const refusals = new Mirror("refusals", { alsoOn: ["library"], isHeavy: true });
const progress = new Map();
const watchers = [];
const tell = () => watchers.forEach((watcher) => watcher());
let unrecorded = 0;

export function watchUploads(watcher) {
  watchers.push(watcher);
}

export function isUploading(folder) {
  return progress.has(folder);
}

/** Each item is {route, file, query, label}, or {label, refusal}. Gives the server's answers. */
export function sendFiles(folder, items) {
  const batch = items.map((item, index) => ({ ...item, folder, label: item.label ?? item.file.name, key: [Date.now(), index, crypto.randomUUID()] }));
  return navigator.locks.request("uploads", { mode: "shared" }, async () => {
    count(batch);
    unrecorded += 1;
    const isSafe = await writeDown(batch);
    unrecorded -= isSafe;
    return sendAll(batch).finally(() => (unrecorded -= !isSafe));
  });
}

/** Send what a page left behind. The lock is free only when no tab is sending. */
function resume() {
  navigator.locks.request("uploads", { ifAvailable: true }, async (lock) => {
    const batch = lock ? await unsent() : [];
    count(batch);
    await sendAll(batch);
  });
}

function count(batch) {
  for (const { folder } of batch) {
    if (!progress.has(folder)) progress.set(folder, { done: 0, total: 0 });
    progress.get(folder).total += 1;
  }
  tell();
}

async function sendAll(batch) {
  const [answers, forgotten] = [[], []];
  for (const item of batch) {
    answers.push(await persistently(() => send(item)));
    forgotten.push(forget(item));
    const counts = progress.get(item.folder);
    if (++counts.done === counts.total) progress.delete(item.folder);
    tell();
  }
  await Promise.all(forgotten);
  return answers;
}

async function send({ folder, route, file, query, label, refusal }) {
  try {
    if (refusal) throw new Refusal(refusal);
    const answer = await upload(route, file, query);
    if (refusals.value?.[folder]?.[label]) await post("refusals/clear", { folder, file: label });
    return answer;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const within = label.slice(0, label.lastIndexOf("/") + 1);
    const reason = error.message.startsWith(label.slice(within.length)) ? within + error.message : `${label}: ${error.message}`;
    await post("refusals", { folder, file: label, reason });
  }
}

/** Waits for a server that has stopped. */
async function persistently(action) {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof Unanswered)) return toast(error.message, { trouble: true });
      await pause(1);
    }
  }
}

/** The progress and refusals of a folder of the workspace. `more` are reasons from elsewhere. */
export function showUploads(container, folder, more = []) {
  const [counts, refused] = [progress.get(folder), Object.values(refusals.value?.[folder] ?? {})];
  const reasons = [...refused, ...more].sort();
  if (!container.children.length) container.append(h("div"), h("div"));
  redraw(container.firstChild, counts ?? null, () =>
    counts && h("div.job", h("strong", "Adding files"), h("span.faint", `${counts.done} of ${counts.total}`), h("progress", { value: counts.done / counts.total })));
  redraw(container.lastChild, [folder, reasons], () =>
    reasons.length > 0 && h("details.unread", { open: reasons.length < 6 },
      h("summary", { "data-key": "unread" }, `${counted(reasons.length, "file")} could not be used`),
      h("ul", reasons.map((reason) => h("li", reason))),
      refused.length > 0 && button("Clear", () => post("refusals/clear", { folder }))));
}

refusals.watch(tell);
refusals.refresh();
on("open", resume);
addEventListener("focus", resume);
addEventListener("beforeunload", (event) => unrecorded && event.preventDefault());
