// Building the page. Strings always become text, never markup.

const SVG_TAGS = new Set(["svg", "path", "rect", "line", "text", "circle"]);
const PROPERTIES = new Set(["value", "checked", "selected"]);

/** h("p.note", {title: "…", onclick}, child, …). Children that are false or missing are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (PROPERTIES.has(name)) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  if (element.type === "text") element.defaultValue = element.value;
  element.append(...present(children));
  return element;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child !== false && child != null);
}

export function button(label, onclick, { kind, ...attributes } = {}) {
  return h("button", { type: "button", class: kind, onclick, ...attributes }, label);
}

const drawn = new WeakMap();

/** Draw `container` anew if `facts` have changed, keeping focus, typing, scrolling and open folds. */
export function redraw(container, facts, build) {
  const signature = JSON.stringify(facts);
  if (drawn.get(container) === signature) return;
  drawn.set(container, signature);
  const active = container.contains(document.activeElement) ? document.activeElement : null;
  const open = new Set([...container.querySelectorAll("details[open] > summary")].map(identity));
  const scrolled = new Map([...container.querySelectorAll("[data-key]")].map((each) => [each.dataset.key, each.scrollTop]));
  container.replaceChildren(...present([build()]));
  for (const summary of container.querySelectorAll("summary")) {
    summary.parentElement.open ||= open.has(identity(summary));
  }
  for (const each of container.querySelectorAll("[data-key]")) each.scrollTop = scrolled.get(each.dataset.key) ?? 0;
  if (!active) return;
  const twin = [...container.querySelectorAll(active.tagName)].find((each) => identity(each) === identity(active));
  // What was being typed stays, unless the box now has something else to say.
  if (twin?.type === "text" && twin.defaultValue === active.defaultValue) twin.value = active.value;
  twin?.focus({ preventScroll: true });
}

export function identity(element) {
  return element.dataset.key ?? element.getAttribute("aria-label") ?? element.textContent;
}

export function select(label, options, chosen, onchoose) {
  const choices = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { "aria-label": label, onchange: ({ target }) => onchoose(target.value, target) }, choices);
}

export function tabs(label, links) {
  const items = links.map(([text, href, current]) => h("a", { href, "aria-current": current && "page" }, text));
  return h("nav.tabs", { "aria-label": label }, items);
}

export function styleName(name, colour) {
  return h("span.style", { style: `--style: ${colour}`, title: name }, name);
}

export function isTyping({ target }) {
  return target.matches("input[type=text], input[type=number]");
}
