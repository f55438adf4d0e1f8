// When the control that has the focus goes or is disabled, the focus must not fall off the page.
import { identity } from "./dom.js";

// Controls in these only answer or stop what another control began.
const PASSING = "dialog, .job, .toast";
let [latest, starter, parked] = [null, null, null];

function described(control) {
  const around = [];
  for (let each = control.parentElement; each; each = each.parentElement) around.push(each);
  return { control, around, name: identity(control), isPassing: Boolean(control.closest(PASSING)) };
}

const isUsable = (control) => control.isConnected && !control.disabled;
const survivor = ({ around }) => around.find((each) => each.isConnected && each.firstElementChild && each.checkVisibility());
const twinOf = (lost) => [...survivor(lost).querySelectorAll(lost.control.tagName)].find((each) => identity(each) === lost.name && isUsable(each));

/** To its twin; after Cancel, to what began the work; or else to the place, from where Tab goes on. */
function recover() {
  if (!latest || isUsable(latest.control) || ![document.body, latest.control, parked].includes(document.activeElement)) return;
  const lost = latest.isPassing && starter ? starter : latest;
  const target = twinOf(latest) ?? twinOf(lost) ?? (parked = survivor(lost));
  if (target === parked) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

addEventListener("focusin", ({ target }) => target instanceof Element && target !== parked && (latest = described(target)));
addEventListener("pointerdown", () => (latest = null));
addEventListener("click", ({ target }) => {
  const control = target.closest("button, a");
  if (control) latest = described(control);
  if (control && !latest.isPassing) starter = latest;
}, { capture: true });
new MutationObserver(recover).observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
