// Asking for a report: the wait can be cancelled, and what failed can be tried again.
import { post, Refusal, Unanswered } from "../api.js";
import { button, h } from "../dom.js";
import { on } from "../socket.js";

// A browser has few connections, so only the wait that is in sight keeps one. The work goes on.
let latest = null;
let retryOnReturn = null;
on("open", () => retryOnReturn?.());

/** An element that comes to hold what `show` makes of the answer. */
export function awaited(route, request, { doing, failed }, show) {
  const element = h("div.awaited");

  async function attempt() {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    retryOnReturn = null;
    const cancel = button("Cancel", () => post(`${route}/cancel`, request), { "data-key": "waiting" });
    element.replaceChildren(h("div.message", h("progress", { "aria-label": "Working" }), h("p", doing), cancel));
    try {
      const answer = await post(route, request, { signal });
      if (element.isConnected) element.replaceChildren(show(answer));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (signal.aborted) return;
      if (error instanceof Unanswered) retryOnReturn = () => element.isConnected && attempt();
      element.replaceChildren(message(failed, error.message, button("Try again", attempt, { kind: "primary", "data-key": "waiting" })));
    }
  }

  attempt();
  return element;
}

export function message(title, text, action) {
  return h("div.message", { role: "alert" }, h("h2", title), h("p", text), action);
}
