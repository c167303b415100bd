// What diagrams and scatter plots share: zooming, pointing, selecting and the panel of details.
// An item is a node or a dot. Nothing here needs Python, so a saved page works as the widget does.

const REACH = 14; // pixels from which an item can be pointed at
const SLIP = 3; // pixels that a click may move before it is a drag
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A circle around the origin, whose halves may differ in colour.
function disc({ radius, top, bottom }) {
  return [
    svg("circle", { r: radius, fill: bottom }),
    top !== bottom && svg("path", { d: `M${-radius} 0a${radius} ${radius} 0 0 1 ${2 * radius} 0z`, fill: top }),
    svg("circle", { r: radius, class: "fca-outline" }),
  ];
}

function keyEntry({ text, sample }) {
  const size = sample ? 2 * sample.radius + 2 : 0;
  const box = { width: 1.2 * size, height: 1.2 * size, viewBox: `${-size / 2} ${-size / 2} ${size} ${size}` };
  return h("span", {}, sample && svg("svg", box, disc(sample)), text);
}

// A subclass gives `count`, `place(item)` in pixels at zoom 1, `radius(item)`, `rows(item)`,
// `describe(item)`, `measure()` for a new size, and `draw()` for a new view.
class Picture {
  view = { zoom: 1, x: 0, y: 0 };
  width = 0;
  height = 0;
  pointed = null;

  constructor(model, help) {
    this.model = model;
    this.content = model.get("_content");
    this.help = help;
    this.rings = svg("g", { class: "fca-rings" });
    this.stage = h("div", {
      class: "fca-stage",
      tabindex: 0,
      role: "application",
      "aria-label": this.content.title,
      onpointerdown: (event) => this.pointerDown(event),
      onpointermove: (event) => this.pointerMove(event),
      onpointerup: (event) => this.pointerUp(event),
      onpointercancel: () => this.endGesture(),
      onpointerleave: () => this.point(null),
      onwheel: (event) => this.wheel(event),
    });
    this.details = h("div", { class: "fca-details", tabindex: 0, "aria-live": "polite" });
    this.status = note(this.content.title);
    const button = (text, name, onclick) => h("button", { title: name, "aria-label": name, tabindex: -1, onclick }, text);
    this.root = h(
      "div",
      { class: "fca-widget fca-picture", style: `--height: ${this.content.height}px` },
      h(
        "div",
        { class: "fca-bar" },
        button("+", "Zoom in", () => this.zoomBy(1.5)),
        button("−", "Zoom out", () => this.zoomBy(1 / 1.5)),
        button("Fit", "Show all", () => this.fit()),
        this.status,
      ),
      h("div", { class: "fca-body" }, this.stage, this.details),
      h("div", { class: "fca-key" }, this.content.key.map((row) => h("div", {}, row.map(keyEntry)))),
    );
    this.listeners = { "change:_selected": () => this.readSelection() };
    new ResizeObserver(() => this.resize()).observe(this.stage);
  }

  // The view

  resize() {
    const { clientWidth, clientHeight } = this.stage;
    if (!clientWidth || (clientWidth === this.width && clientHeight === this.height)) return;
    [this.width, this.height] = [clientWidth, clientHeight];
    this.measure();
    this.setView(this.view);
  }

  fit() {
    this.measure();
    this.setView({ zoom: 1, x: 0, y: 0 });
  }

  setView(view) {
    this.view = view;
    this.draw();
    this.drawRings();
  }

  zoomBy(factor, [atX, atY] = [this.width / 2, this.height / 2]) {
    const { zoom, x, y } = this.view;
    const ratio = clamp(zoom * factor, 0.5, 2000) / zoom;
    this.setView({ zoom: zoom * ratio, x: atX - ratio * (atX - x), y: atY - ratio * (atY - y) });
  }

  panBy(dx, dy, from = this.view) {
    this.setView({ zoom: from.zoom, x: from.x + dx, y: from.y + dy });
  }

  onScreen(item) {
    const [x, y] = this.place(item);
    return [x * this.view.zoom + this.view.x, y * this.view.zoom + this.view.y];
  }

  // The item of least finite cost, which is a function of its offset from a point, or null.
  cheapest([fromX, fromY], cost) {
    let [best, least] = [null, Infinity];
    for (let item = 0; item < this.count; item++) {
      const [x, y] = this.onScreen(item);
      const price = cost(x - fromX, y - fromY, item);
      if (price < least) [best, least] = [item, price];
    }
    return best;
  }

  itemAt(position) {
    return this.cheapest(position, (dx, dy, item) => {
      const distance = Math.hypot(dx, dy);
      return distance <= Math.max(REACH, this.radius(item)) ? distance : Infinity;
    });
  }

  // Pointing and selecting

  get shown() {
    return this.pointed ?? this.selected.at(-1) ?? null;
  }

  point(item) {
    if (item === this.pointed) return;
    this.pointed = item;
    this.stage.classList.toggle("fca-pointing", item !== null);
    this.show();
  }

  show() {
    const item = this.shown;
    this.details.replaceChildren(...(item === null ? this.help.map(note) : this.describe(item)));
    this.drawRings();
  }

  drawRings() {
    if (!this.width) return;
    const ring = (item, kind) => {
      const [cx, cy] = this.onScreen(item);
      return svg("circle", { cx, cy, r: this.radius(item) + 3, class: kind });
    };
    const rings = this.selected.map((item) => ring(item, "fca-selected"));
    if (this.pointed !== null && !this.selected.includes(this.pointed)) rings.push(ring(this.pointed, "fca-pointed"));
    this.rings.replaceChildren(...rings);
  }

  readSelection() {
    const itemOfRow = new Map();
    for (let item = 0; item < this.count; item++) for (const row of this.rows(item)) itemOfRow.set(row, item);
    const items = this.model.get("_selected").filter((row) => itemOfRow.has(row));
    this.selected = [...new Set(items.map((row) => itemOfRow.get(row)))];
    this.show();
  }

  select(items) {
    this.model.set("_selected", items.flatMap((item) => this.rows(item)));
    this.model.save_changes();
  }

  toggle(item) {
    const others = this.selected.filter((other) => other !== item);
    this.select(others.length < this.selected.length ? others : [...others, item]);
  }

  // The pointer

  position(event) {
    const { left, top } = this.stage.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  // What a drag does, as `move(dx, dy)` and perhaps `end()`. Here it pans, wherever it starts.
  startDrag() {
    const from = this.view;
    return { move: (dx, dy) => this.panBy(dx, dy, from) };
  }

  pointerDown(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    const start = this.position(event);
    this.point(this.itemAt(start));
    this.gesture = { start, item: this.pointed, drag: null };
    this.stage.setPointerCapture(event.pointerId);
    event.preventDefault(); // or a notebook would take Shift and a click to select cells
    this.stage.focus({ preventScroll: true, focusVisible: false });
  }

  pointerMove(event) {
    if (!event.isPrimary) return;
    const [position, { gesture }] = [this.position(event), this];
    if (!gesture) return this.point(this.itemAt(position));
    const [dx, dy] = [position[0] - gesture.start[0], position[1] - gesture.start[1]];
    if (Math.hypot(dx, dy) > SLIP) gesture.drag ??= this.startDrag(gesture.item, event.shiftKey);
    gesture.drag?.move(dx, dy);
  }

  pointerUp(event) {
    if (!this.gesture || !event.isPrimary) return;
    const { item, drag } = this.gesture;
    this.endGesture();
    if (drag) return;
    if (!event.shiftKey) this.select(item === null ? [] : [item]);
    else if (item !== null) this.toggle(item);
  }

  endGesture() {
    const drag = this.gesture?.drag;
    this.gesture = null;
    drag?.end?.();
  }

  // The wheel scrolls the page until the picture has been clicked. A pinch comes with Ctrl.
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey && !this.stage.matches(":focus")) return;
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    if (!this.gesture) this.zoomBy(2 ** (-pixels / 300), this.position(event));
  }

  // The keyboard

  // The nearest item in a direction, where straying sideways counts double.
  neighbor(from, [right, down], allowed = () => true) {
    return this.cheapest(this.onScreen(from), (dx, dy, item) => {
      const ahead = dx * right + dy * down;
      return ahead > 1e-9 && allowed(item) ? ahead + 2 * Math.abs(dx * down + dy * right) : Infinity;
    });
  }

  walk(direction) {
    const from = this.shown;
    const first = () => this.cheapest([this.width / 2, 0], (dx, dy) => Math.abs(dx) / 10 + dy);
    const item = from === null ? first() : (this.neighbor(from, direction) ?? from);
    if (item === null) return;
    const [x, y] = this.onScreen(item);
    const inside = x === clamp(x, 0, this.width) && y === clamp(y, 0, this.height);
    if (!inside) this.panBy(this.width / 2 - x, this.height / 2 - y);
    this.point(item);
  }

  press({ key, target }) {
    if (target !== this.stage) return false;
    const item = this.shown;
    const center = item === null ? undefined : this.onScreen(item);
    if (key in ARROWS) this.walk(ARROWS[key]);
    else if (key === "Enter" && item !== null) this.select([item]);
    else if (key === " " && item !== null) this.toggle(item);
    else if (key === "+" || key === "=") this.zoomBy(1.5, center);
    else if (key === "-") this.zoomBy(1 / 1.5, center);
    else if (key === "0") this.fit();
    else if (key === "Escape") {
      this.point(null);
      this.select([]);
    } else return false;
    return true;
  }
}
