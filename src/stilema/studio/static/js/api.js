// Requests to the server. One that is refused throws a Refusal, whose message is for the user.

export class Refusal extends Error {}
export class Unanswered extends Refusal {}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Unanswered("The studio is not answering. Is it still running?");
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Refusal(answer?.error ?? `The studio could not do that (error ${response.status}).`);
  return answer;
}

export function get(path, query = {}) {
  return request(`/api/${path}?${new URLSearchParams(query)}`);
}

export function post(path, body = {}, { signal } = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(`/api/${path}`, { method: "POST", headers, body: JSON.stringify(body), signal });
}

/** What to do if a studio is running but does not know this browser; a socket is never told. */
export async function refusedEntry() {
  const response = await fetch("/api/workspace").catch(() => null);
  return response?.status === 403 ? (await response.json()).error : null;
}

// The token has earned a cookie, and must not stay in sight or in a bookmark.
history.replaceState(null, "", location.pathname + location.hash);

export const workspace = await get("workspace");

export async function upload(path, body, query = {}) {
  // A browser shows no reason when the server hangs up on an upload.
  if (body.size > workspace.limit) throw new Refusal(`${body.name ?? "It is too large"}: a file may have ${workspace.limit / 1e6} MB`);
  return request(`/api/${path}?${new URLSearchParams({ name: body.name ?? "", ...query })}`, { method: "POST", body });
}

export function fileAddress(path) {
  return `/files/${path.split("/").map(encodeURIComponent).join("/")}`;
}

export function styleColour(index) {
  return workspace.palette[index % workspace.palette.length];
}
