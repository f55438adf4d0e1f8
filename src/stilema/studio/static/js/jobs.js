// The progress of long work on a folder, with a way to cancel it.
import { post } from "./api.js";
import { button, h, redraw } from "./dom.js";
import { Mirror } from "./mirror.js";

export const jobs = new Mirror("jobs");

export function isBusy(folder) {
  const job = jobs.value?.[folder];
  return Boolean(job && !job.error);
}

export function showJob(container, folder) {
  drawJob(container, jobs.value?.[folder], () => post("jobs/cancel", { folder }));
}

const cancellers = new WeakMap();

/** `job` has a title, step, done, total and error, or is missing. */
export function drawJob(container, job, oncancel) {
  cancellers.set(container, oncancel);
  const cancel = () => cancellers.get(container)();
  redraw(container, [job?.title, job?.error], () => {
    if (job?.error) return h("div.job.trouble", { role: "alert" }, h("p", `${job.title} stopped. ${job.error}`), button("Dismiss", cancel));
    return job && h("div.job", h("strong", job.title), h("span.faint"), h("progress", { "aria-label": job.title }), button("Cancel", cancel));
  });
  const bar = container.querySelector("progress");
  if (!bar) return;
  const isCounted = job.total > 1 && job.done < job.total;
  const count = isCounted && `${job.done} of ${job.total}`;
  bar.previousSibling.textContent = [job.step, count].filter(Boolean).join(", ") + (count ? "" : "…");
  if (isCounted) bar.value = job.done / job.total;
  else bar.removeAttribute("value");
}
