// A copy of something that the server holds, fetched again whenever it may have changed.
import { get, Unanswered } from "./api.js";
import { on } from "./socket.js";

export function pause(seconds) {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}

// The page already says when the server has stopped.
function ignoreSilence(error) {
  if (!(error instanceof Unanswered)) Promise.reject(error);
}

export class Mirror {
  value = null;
  #path;
  #watchers = [];
  #latest = Promise.resolve();
  #waiting = null;
  #isWanted = false;

  /** The server announces it by its path, or `alsoOn`. One that `isHeavy` is fetched sparingly. */
  constructor(path, { alsoOn = [], isHeavy = false, onlyIf = () => true } = {}) {
    this.#path = path;
    let rest = null;
    let isStale = false;
    const renew = async () => {
      isStale = this.#isWanted && onlyIf();
      while (isStale && !rest) {
        isStale = false;
        const start = performance.now();
        await (rest = this.refresh().catch(ignoreSilence));
        // A stream of changes, such as a thousand files, must keep most of the server's time.
        if (isStale && isHeavy) await pause(Math.min(3, (4 * (performance.now() - start)) / 1000));
        rest = null;
      }
    };
    for (const kind of [path, "open", ...alsoOn]) on(kind, renew);
    // Files may have been changed in another program.
    addEventListener("focus", renew);
  }

  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** One request runs at a time, so an old answer never replaces a newer one. */
  refresh() {
    this.#isWanted = true;
    const fetchValue = async () => {
      this.#waiting = null;
      this.value = await get(this.#path);
      for (const watcher of this.#watchers) watcher(this.value);
    };
    this.#waiting ??= this.#latest = this.#latest.then(fetchValue, fetchValue);
    return this.#waiting;
  }
}
