// Rating takes by ear. As in the paper, nothing shows which style a take was meant to be.
import { post } from "../api.js";
import { ask } from "../dialogs.js";
import { h, styleName } from "../dom.js";
import { percent } from "../words.js";
import { playButton, sketch, stopPlaying } from "./sketches.js";
import { colourOf } from "./stage.js";

/** A take that has no rating is trained on as wholly its own style. */
function ratingsOf(take) {
  return Object.keys(take.ratings).length ? take.ratings : { [take.style]: 1 };
}

/** Gives whether to go on. */
export async function rate(set, take, { place = "", ratings = ratingsOf(take) } = {}) {
  const chosen = new Map(set.styles.map((style) => [style, Object.hasOwn(ratings, style) ? ratings[style] : 0]));
  const slider = ([style, value]) => {
    const shown = h("span", percent(value));
    const oninput = ({ target }) => {
      chosen.set(style, target.valueAsNumber);
      shown.textContent = percent(target.valueAsNumber);
      allowSaving();
    };
    const input = h("input", { type: "range", min: 0, max: 1, step: 0.05, value, "aria-label": style, oninput });
    return h("label.rating", { style: `accent-color: ${colourOf(style)}` }, styleName(style, colourOf(style)), input, shown);
  };
  const player = playButton(set, take, "this take");
  const advice = h("p", place, "A take can be partly one style and partly another. Training goes by your ratings.");
  const allowSaving = () => (advice.closest("form").querySelector("button.primary").disabled = ![...chosen.values()].some(Boolean));
  const content = [
    advice,
    h("div.take.wide", player, sketch(set, take)),
    [...chosen].map(slider),
  ];
  const asking = ask("How much of each style do you hear?", content, place ? ["Skip", "Save"] : ["Save"], { dismiss: place ? "Stop" : "Cancel" });
  allowSaving();
  player?.click();
  const answer = await asking;
  stopPlaying();
  if (answer === "Save") await post("stage/takes/rate", { set: set.name, take: take.name, ratings: Object.fromEntries(chosen) });
  return Boolean(answer);
}

/** The takes that have no rating, or else all, in random order. */
export async function rateBlind(set) {
  const usable = set.takes.filter((take) => take.style && !take.is_short && !take.is_lost);
  const unrated = usable.filter((take) => !Object.keys(take.ratings).length);
  const order = (unrated.length ? unrated : usable).map((take) => [Math.random(), take]).sort(([a], [b]) => a - b);
  for (const [index, [, take]] of order.entries()) {
    if (!(await rate(set, take, { place: `Take ${index + 1} of ${order.length}, in random order. `, ratings: {} }))) return;
  }
}
