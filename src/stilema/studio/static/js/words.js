// Numbers as people say them.

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

/** Never rounded to certainty. */
export function probability(value) {
  return value > 0.99 ? ">99%" : value < 0.01 ? "<1%" : percent(value);
}

export function duration(seconds) {
  return seconds < 120 ? counted(Math.round(seconds), "second") : counted(Math.round(seconds / 30) / 2, "minute");
}

export function withoutExtension(name) {
  return name.replace(/\.[^.]+$/, "");
}
