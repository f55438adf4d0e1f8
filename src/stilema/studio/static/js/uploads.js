// Sending files to the server. None is lost in silence: it arrives, or the page says why not.
import { post, Refusal, Unanswered, upload, workspace } from "./api.js";
import { button, h, redraw } from "./dom.js";
import { drawJob } from "./jobs.js";
import { forget, unsent, writeDown } from "./journal.js";
import { Mirror, pause } from "./mirror.js";
import { on } from "./socket.js";
import { toast } from "./toasts.js";
import { counted } from "./words.js";

const [BATCH_FILES, BATCH_BYTES] = [40, 2e6];
const refusals = new Mirror("refusals", { alsoOn: ["library", "stage"], isHeavy: true });
// Each drop that is being sent, as {folder, done, total, isCancelled}.
const sending = new Set();
const watchers = [];
const tell = () => watchers.forEach((watcher) => watcher());
const sendingTo = (folder) => [...sending].filter((drop) => drop.folder === folder);
let unrecorded = 0;

export function watchUploads(watcher) {
  watchers.push(watcher);
}

export function isUploading(folder) {
  return sendingTo(folder).length > 0;
}

/** Each item is {file, query: {style, within}, refusal}. Gives the name of each that was kept. */
export function sendFiles(folder, items) {
  const [now, id] = [Date.now(), crypto.randomUUID()];
  const noted = items.map(({ file, query, refusal }, index) => ({ file, query, refusal, folder, key: [now, index, id] }));
  return navigator.locks.request("uploads", { mode: "shared" }, async () => {
    unrecorded += 1;
    const recorded = writeDown(noted).then((isSafe) => ((unrecorded -= isSafe), isSafe));
    return sendDrop(noted).finally(async () => (await recorded) || (unrecorded -= 1));
  });
}

/** Send what a page left behind. The lock is free only when no tab is sending. */
function resume() {
  navigator.locks.request("uploads", { ifAvailable: true }, async (lock) => {
    const drops = Map.groupBy(lock ? await unsent() : [], ({ folder, key }) => `${key[0]} ${folder}`);
    await Promise.all([...drops.values()].map(sendDrop));
  });
}

async function sendDrop(items) {
  const [drop, answerTo] = [{ folder: items[0]?.folder, done: 0, total: items.length }, new Map()];
  const sendEach = async (some) => {
    for (const batch of some) {
      const answers = await deliver(batch, drop);
      batch.forEach((item, index) => answerTo.set(item, answers[index]));
      Object.assign(drop, { done: answerTo.size, folder: answers.at(-1).folder ?? drop.folder });
      tell();
      await forget(batch);
    }
  };
  sending.add(drop);
  tell();
  try {
    // The first may hold a manifest. After it, one batch is checked while another is stored.
    const all = [...batches(items)];
    const rest = all.slice(1).values();
    await sendEach(all.slice(0, 1));
    await Promise.all([sendEach(rest), sendEach(rest)]);
  } finally {
    sending.delete(drop);
    tell();
  }
  const answers = items.map((item) => answerTo.get(item));
  for (const [reason, { length }] of Map.groupBy(answers.filter(({ gone }) => gone), ({ gone }) => gone)) {
    toast(`${counted(length, "file")} ${length > 1 ? "were" : "was"} not added: ${reason}.`, { trouble: !drop.isCancelled });
  }
  return answers.map(({ kept }) => kept);
}

function* batches(items) {
  let [batch, bytes] = [[], 0];
  for (const item of items) {
    if (batch.length === BATCH_FILES || (batch.length && bytes + item.file.size > BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(item);
    bytes += item.file.size;
  }
  if (batch.length) yield batch;
}

/** Waits for a server that has stopped. The time of the drop lets the server follow renamings. */
async function deliver(batch, drop) {
  const failed = (gone) => batch.map(() => ({ gone }));
  while (!drop.isCancelled) {
    try {
      const files = await Promise.all(batch.map(read));
      const body = new Blob([JSON.stringify(files.map(([facts]) => facts)), "\n", ...files.map(([, content]) => content)]);
      return await upload("uploads", body, { folder: batch[0].folder, since: batch[0].key[0] / 1000 });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!(error instanceof Unanswered)) return failed(error.message);
      await pause(1);
    }
  }
  return failed("you cancelled");
}

async function read({ file, query, refusal }) {
  if (file.size > workspace.limit) refusal = `a file may have ${workspace.limit / 1e6} MB`;
  const content = refusal ? null : await file.arrayBuffer().catch(() => null);
  if (!content) refusal ??= "cannot be read; check that the file opens, and drop it again";
  return [{ name: file.name, style: query?.style, within: query?.within, refusal, size: content?.byteLength ?? 0 }, content ?? ""];
}

/** The progress and refusals of a folder of the workspace. `more` are reasons from elsewhere. */
export function showUploads(container, folder, more = []) {
  const [drops, refused] = [sendingTo(folder), refusals.value?.[folder] ?? []];
  const [done, total] = ["done", "total"].map((count) => drops.reduce((sum, drop) => sum + drop[count], 0));
  const reasons = [...refused, ...more].sort();
  if (!container.children.length) container.append(h("div"), h("div"));
  drawJob(container.firstChild, drops[0] && { title: "Adding files", done, total }, () => drops.forEach((drop) => (drop.isCancelled = true)));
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
