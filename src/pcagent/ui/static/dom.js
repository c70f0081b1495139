// Builds elements. A string only ever becomes a text node or an attribute's value: nothing here parses HTML.

const SVG = "http://www.w3.org/2000/svg";
const BATCH = 48;

/** `h("a.card", { href, onclick }, "text", child)`. What is null, undefined, false or "" is left out. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/** Shows the first items, and more whenever the last comes near the screen. */
export function fillLazily(element, items, render) {
  let shown = 0;
  const more = () => {
    observer.disconnect();
    element.append(...items.slice(shown, (shown += BATCH)).map(render));
    if (shown < items.length) observer.observe(element.lastChild);
  };
  const near = (entries) => entries.some((entry) => entry.isIntersecting && entry.target.parentNode) && more();
  const observer = new IntersectionObserver(near, { rootMargin: "600px" });
  element.replaceChildren();
  more();
  return element;
}

/** Calls `keys[event.key]`, unless the key is meant for a field, a dialog or the browser. */
export function shortcuts(keys, signal) {
  const listener = (event) => {
    const taken = event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
    if (taken || event.target.closest("textarea, select, input:not([type=range], [type=radio])")) return;
    if (!Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  };
  document.addEventListener("keydown", listener, { signal });
}

function present(value) {
  return value !== null && value !== undefined && value !== false && value !== "";
}

function build(element, classes, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => present(value))) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, parts);
}
