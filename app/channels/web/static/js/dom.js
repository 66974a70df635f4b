// Building elements. A string only ever becomes a text node, so nothing that the server sends can become markup.

/** `h("p.note", { title }, "text", node)`. The attributes may be left out; `on…` ones are listeners. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) assign(element, name, value);
  return fill(element, children);
}

function assign(element, name, value) {
  if (value === null || value === undefined) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name.startsWith("--")) element.style.setProperty(name, value);
  else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
  else element.setAttribute(name, value);
}

/** Replace an element's children. Arrays are flattened, and `false`, `null` and `undefined` are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export function focus(element, options) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus(options);
}

let lastId = 0;
export const uniqueId = () => `element-${++lastId}`;

/** Have a screen reader say this. */
export function announce(text) {
  fill(document.getElementById("announcer"), h("p", text));
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
