// Short messages in a corner, some with a way to undo what they report.
import { button, h } from "./dom.js";
import { iconButton } from "./icons.js";

const SHOWN_SECONDS = 9;
const MOST = 3;
const shelf = document.getElementById("toasts");

export function toast(text, { undo, trouble = false } = {}) {
  const close = () => element.remove();
  const undoButton = undo && button("Undo", () => (close(), undo()), { kind: "undo" });
  const element = h(trouble ? "div.toast.trouble" : "div.toast", h("p", text), undoButton, iconButton("close", "Dismiss", close));
  const expire = () => (element.matches(":hover, :focus-within") ? setTimeout(expire, 1000) : close());
  setTimeout(expire, 1000 * SHOWN_SECONDS * (undo || trouble ? 2 : 1));
  shelf.append(element);
  if (shelf.children.length > MOST) shelf.firstChild.remove();
}

export function undoLatest() {
  [...shelf.querySelectorAll(".undo")].at(-1)?.click();
}
