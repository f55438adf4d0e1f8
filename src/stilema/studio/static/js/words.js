// Numbers as people say them.

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Only none is 0%, and only all is 100%. */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${Math.round(100 * share)}%`;
}

/** Never certain. */
export function probability(value) {
  return percent(Math.min(Math.max(value, 0.001), 0.999));
}

export function duration(seconds) {
  return seconds < 120 ? counted(Math.round(seconds), "second") : counted(Math.round(seconds / 30) / 2, "minute");
}

export function listed(names, most = 8) {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

export function moment(seconds) {
  return new Date(1000 * seconds).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

/** What a model learned from. */
export function taughtBy({ pieces, without, background }) {
  const count = counted(Object.values(pieces).reduce((a, b) => a + b, 0), "piece");
  return [count, without && `without ${listed(without)}`, background && `against ${background}`].filter(Boolean).join(", ");
}

export function aboutModel(model) {
  const accuracy = model.evaluation?.styles.length ? `${percent(model.evaluation.balanced_accuracy)} right` : "no test of styles on record";
  return `${listed(Object.keys(model.pieces), 4)} · ${taughtBy(model)} · ${accuracy}`;
}

export function withoutExtension(name) {
  return name.replace(/\.[^.]+$/, "");
}
