// What all widgets share. Python joins this file and a widget's own scripts into one module.
// Labels reach the page only as text nodes and attribute values, never as markup.

function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const h = (tag, properties = {}, ...children) => fill(document.createElement(tag), properties, children);
const svg = (tag, properties = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

const number = (n) => n.toLocaleString("en-US");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const note = (text) => h("p", { class: "fca-note" }, text);
const heading = (title, detail) => h("h4", {}, title, detail && h("small", {}, detail));
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// Saving and running cells stay with the notebook. Plain keys must not reach it: "x" cuts a cell.
const isForNotebook = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");

// Show a view, which has a `root`, `listeners` for the model's events, and a method `press` that
// returns whether it used the key. The result is the function that takes the view down again.
function mount(view, model, el) {
  const { root } = view;
  // Jupyter may read keys before they reach the view, but not before they pass the window.
  // Its shortcuts match the focused element itself, so a mark on the root would not stop them.
  const shareKeys = (event) => {
    if (root.contains(event.target)) event.target.toggleAttribute("data-lm-suppress-shortcuts", !isForNotebook(event));
  };
  window.addEventListener("keydown", shareKeys, true);
  root.addEventListener("keydown", (event) => {
    if (isForNotebook(event) || !view.press(event)) return;
    event.preventDefault();
    event.stopPropagation();
  });
  const listeners = Object.entries(view.listeners);
  for (const [event, listener] of listeners) model.on(event, listener);
  const record = model.get("_record_id");
  if (record) el.append(h("style", {}, `.${record} { display: none; }`));
  el.append(root);
  return () => {
    window.removeEventListener("keydown", shareKeys, true);
    for (const [event, listener] of listeners) model.off(event, listener);
  };
}
