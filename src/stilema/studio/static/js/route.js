// Where the user is, kept in the address so that a reload and the Back button return there.

export function route() {
  const [job, search] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(search)), job };
}

export function address(job, place = {}) {
  const search = new URLSearchParams(Object.entries(place).filter(([, value]) => value));
  return search.size ? `#${job}?${search}` : `#${job}`;
}

export function go(job, place) {
  location.hash = address(job, place);
}
