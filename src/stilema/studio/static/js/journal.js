// Files on their way to the server, in the browser's own store, so that they outlast the page.
import { workspace } from "./api.js";

const opened = new Promise((resolve, reject) => {
  const request = indexedDB.open(`uploads to ${workspace.folder}`);
  request.onupgradeneeded = () => request.result.createObjectStore("files", { keyPath: "key" });
  request.onsuccess = () => resolve(request.result);
  request.onerror = reject;
});

/** What `action` gives, once it is done; nothing if the browser has no room or will not store. */
function inStore(action) {
  const run = (database) => new Promise((resolve, reject) => {
    const transaction = database.transaction("files", "readwrite", { durability: "relaxed" });
    const outcome = action(transaction.objectStore("files"));
    transaction.oncomplete = () => resolve(outcome);
    transaction.onabort = reject;
  });
  return opened.then(run).catch(() => null);
}

export async function writeDown(items) {
  return Boolean(await inStore((store) => items.map((item) => store.put(item))));
}

export function forget(items) {
  return inStore((store) => items.map(({ key }) => store.delete(key)));
}

export async function unsent() {
  return (await inStore((store) => store.getAll()))?.result ?? [];
}
