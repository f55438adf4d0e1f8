// A copy of something that the server holds, fetched again whenever the server says it changed.
import { get } from "./api.js";
import { on } from "./socket.js";

export class Mirror {
  value = null;
  #path;
  #watchers = [];
  #latest = Promise.resolve();
  #waiting = null;

  constructor(path) {
    this.#path = path;
    for (const kind of [path, "open"]) on(kind, () => this.value && this.refresh());
  }

  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** One request runs at a time, so an old answer never replaces a newer one. */
  refresh() {
    const fetchValue = async () => {
      this.#waiting = null;
      this.value = await get(this.#path);
      for (const watcher of this.#watchers) watcher(this.value);
    };
    this.#waiting ??= this.#latest = this.#latest.then(fetchValue, fetchValue);
    return this.#waiting;
  }
}
