// A line diagram whose nodes can be dragged. Positions are in points, with y upwards as in Python.

const LEAST_RISE = 4; // points by which a dragged node stays below its upper neighbours
const SNAP = 4; // pixels within which a dragged node lines up with another
const NUDGE = 4; // points that a key moves a node
const LEAST_RADIUS = 2.5; // pixels that a node keeps, however far the view is zoomed out
const REST = 150; // milliseconds without a change, after which a movement counts as ended
const MANY = 200; // nodes that take longer to paint than a frame lasts
const ANCHORS = { left: "start", center: "middle", right: "end" };
const DIAGRAM_HELP = [
  "Point at a node to see its attributes and objects, and what lies above and below it. Click to select it; Shift adds.",
  "Drag a node to move it, with Shift also all below it. Drag the paper to pan. After a click, the wheel zooms.",
  "Keys: arrows go from node to node, Enter selects, Shift and an arrow moves the node, + − 0 zoom.",
];

// The node and all that can be reached from it.
function reachable(node, neighbors) {
  const found = new Set([node]);
  for (const known of found) for (const next of neighbors[known]) found.add(next);
  return found;
}

class Diagram extends Picture {
  constructor(model) {
    super(model, DIAGRAM_HELP);
    this.count = this.content.concepts.length;
    this.upper = this.content.concepts.map(() => []);
    this.lower = this.content.concepts.map(() => []);
    for (const { upper, lower } of this.content.edges) {
      this.upper[lower].push(upper);
      this.lower[upper].push(lower);
    }
    this.lines = this.content.edges.map(({ marked }) => svg("line", { class: marked && "fca-marked" }));
    this.edgeLayer = svg("g", { class: "fca-edges" }, this.lines);
    this.litLayer = svg("g");
    this.nodeLayer = svg("g");
    // The edges have a sheet of their own, so that pointing does not make the browser paint them.
    this.sheets = [svg("g", {}, this.edgeLayer), svg("g", {}, this.litLayer, this.nodeLayer)];
    this.drawing = h("div", { class: "fca-drawing" }, this.sheets.map((sheet) => svg("svg", {}, sheet)));
    this.stage.append(this.drawing, svg("svg", {}, this.rings));
    this.listeners["change:_xy"] = () => this.readPositions();
    this.listeners["change:_look"] = () => this.readLook();
    this.xy = [...model.get("_xy")];
    this.selected = [];
    this.readLook();
    this.readSelection();
  }

  rows(node) {
    return [node];
  }

  place(node) {
    const [x, y] = this.xy[node];
    return [this.origin[0] + x * this.unit, this.origin[1] - y * this.unit];
  }

  radius(node) {
    return this.look.nodes[node].radius * this.magnification * this.growth;
  }

  // The pixels that a point of a disc, a label or a stroke takes.
  get magnification() {
    return this.look.scale * this.unit * this.view.zoom;
  }

  // Discs grow in steps, since each change restyles them all.
  get growth() {
    const needed = LEAST_RADIUS / (this.usualRadius * this.magnification);
    return 1.5 ** Math.max(0, Math.round(Math.log(needed) / Math.log(1.5)));
  }

  // Choose the pixels per point, and the origin, with which all nodes and labels fit the stage.
  measure() {
    const { nodes, scale } = this.look;
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    this.xy.forEach(([x, y], node) => {
      const { radius, labels } = nodes[node];
      for (const box of [[-radius, -radius, radius, radius], ...labels.map((label) => label.box)]) {
        [left, right] = [Math.min(left, x + scale * box[0]), Math.max(right, x + scale * box[2])];
        [top, bottom] = [Math.min(top, -y - scale * box[3]), Math.max(bottom, -y - scale * box[1])];
      }
    });
    this.unit = Math.min((this.width - 24) / (right - left), (this.height - 24) / (bottom - top), 1.8 / scale);
    this.origin = [(this.width - this.unit * (left + right)) / 2, (this.height - this.unit * (top + bottom)) / 2];
  }

  // Where the origin is on the stage, and the pixels per point.
  get frame() {
    const { zoom, x, y } = this.view;
    return { x: x + zoom * this.origin[0], y: y + zoom * this.origin[1], pixels: zoom * this.unit };
  }

  // A large diagram is moved and stretched as an image until the view comes to rest.
  draw() {
    if (this.count < MANY || !this.painted) return this.paint();
    const [now, then] = [this.frame, this.painted];
    const ratio = now.pixels / then.pixels;
    if (ratio !== clamp(ratio, 1 / 3, 3)) return this.paint(); // it would be too blurred
    this.drawing.style.transform = `translate(${now.x - ratio * then.x}px, ${now.y - ratio * then.y}px) scale(${ratio})`;
    clearTimeout(this.painting);
    this.painting = setTimeout(() => this.paint(), REST);
  }

  paint() {
    const { x, y, pixels } = (this.painted = this.frame);
    this.drawing.style.transform = "";
    for (const sheet of this.sheets) sheet.setAttribute("transform", `translate(${x} ${y}) scale(${pixels})`);
    const width = (factor, leastPixels) =>
      this.look.scale * Math.max(factor * this.look.line_width, leastPixels / this.magnification);
    this.edgeLayer.setAttribute("stroke-width", width(1, this.lines.length > 1000 ? 0.15 : 0.5));
    this.litLayer.setAttribute("stroke-width", width(2, 1));
    this.nodeLayer.style.setProperty("--growth", this.growth);
    this.nodeLayer.classList.toggle("fca-too-small", this.magnification < 0.3);
  }

  // Python places the labels anew after each move, as it would for print.
  readLook() {
    const label = ({ text, role, align, at: [x, y], box: [left, bottom, right, top] }) => [
      svg("rect", { x: left, y: -top, width: right - left, height: top - bottom }),
      svg("text", { x, y: -y, class: `fca-${role}`, "text-anchor": ANCHORS[align] }, text),
    ];
    this.look = this.model.get("_look");
    this.nodes = this.look.nodes.map((node) =>
      svg("g", { class: `fca-node${node.marked ? " fca-marked" : ""}` }, [
        svg("g", { class: "fca-labels" }, node.labels.flatMap(label)),
        svg("g", { class: "fca-disc" }, disc(node)),
      ]),
    );
    this.nodeLayer.replaceChildren(...this.nodes);
    this.usualRadius = this.look.nodes.reduce((sum, node) => sum + node.radius, 0) / this.count;
    if (this.width) this.paint();
    this.status.textContent = this.status.title = this.look.remark || this.content.title;
    this.drawNodes(new Set(this.nodes.keys()));
  }

  readPositions() {
    if (this.gesture?.drag) return;
    const xy = this.model.get("_xy");
    const isNews = xy.some(([x, y], node) => x !== this.xy[node][0] || y !== this.xy[node][1]);
    if (!isNews) return;
    this.xy = [...xy];
    this.drawNodes(new Set(this.nodes.keys()));
    if (this.width) this.fit();
  }

  ends({ upper, lower }) {
    const [[x1, y1], [x2, y2]] = [this.xy[upper], this.xy[lower]];
    return { x1, y1: -y1, x2, y2: -y2 };
  }

  drawNodes(nodes) {
    for (const node of nodes) {
      const [x, y] = this.xy[node];
      this.nodes[node].setAttribute("transform", `translate(${x} ${-y}) scale(${this.look.scale})`);
    }
    this.content.edges.forEach((edge, i) => {
      if (nodes.has(edge.upper) || nodes.has(edge.lower)) fill(this.lines[i], this.ends(edge), []);
    });
    this.light();
    this.drawRings();
  }

  show() {
    super.show();
    this.light();
  }

  // Light up what lies above and below the node shown. While it moves, the rest stays in sight.
  light() {
    const node = this.gesture?.drag?.end ? null : this.shown;
    const [above, below] = [this.upper, this.lower].map((next) => (node === null ? new Set() : reachable(node, next)));
    const edgesIn = (nodes, kind) => {
      const inside = this.content.edges.filter(({ upper, lower }) => nodes.has(upper) && nodes.has(lower));
      return svg("g", { class: kind }, inside.map((edge) => svg("line", this.ends(edge))));
    };
    this.litLayer.replaceChildren(edgesIn(above, "fca-above"), edgesIn(below, "fca-below"));
    this.drawing.classList.toggle("fca-dimmed", node !== null);
    this.nodes.forEach((element, i) => element.classList.toggle("fca-lit", above.has(i) || below.has(i)));
  }

  describe(node) {
    const { label, intent, count, objects, measures } = this.content.concepts[node];
    const parts = [
      h("div", {}, h("strong", {}, count === null ? "Concept" : counted(count, "object")), h("small", {}, `row ${label}`)),
      note(measures),
      heading("Attributes", number(intent.length)),
      h("div", { class: "fca-chips" }, intent.map((name) => h("span", { class: "fca-chip" }, name))),
    ];
    return objects ? [...parts, heading("Objects"), h("div", { class: "fca-objects" }, objects)] : parts;
  }

  // Moving nodes

  // A function that shifts the nodes from where they are now, as far as every edge still goes down.
  mover(nodes) {
    const from = [...this.xy];
    let [least, most] = [-Infinity, Infinity];
    for (const { upper, lower } of this.content.edges) {
      const rise = from[upper][1] - from[lower][1];
      const room = Math.max(rise - LEAST_RISE, 0);
      if (nodes.has(lower) && !nodes.has(upper)) most = Math.min(most, room);
      if (nodes.has(upper) && !nodes.has(lower)) least = Math.max(least, -room);
    }
    const taken = new Set(from.filter((_, node) => !nodes.has(node)).map(String));
    const shifted = ([x, y], dx, dy) => [x + dx, y + clamp(dy, least, most)];
    return (dx, dy) => {
      if ([...nodes].some((node) => taken.has(String(shifted(from[node], dx, dy))))) return;
      for (const node of nodes) this.xy[node] = shifted(from[node], dx, dy);
      this.drawNodes(nodes);
    };
  }

  // A node takes the other selected nodes along if it is one of them.
  group(node) {
    return new Set(this.selected.includes(node) ? this.selected : [node]);
  }

  startDrag(node, withAllBelow) {
    if (node === null) return super.startDrag();
    const nodes = withAllBelow ? reachable(node, this.lower) : this.group(node);
    const [shift, start, pixels] = [this.mover(nodes), this.xy[node], this.unit * this.view.zoom];
    const fixed = this.xy.filter((_, other) => other === node || !nodes.has(other));
    const snapped = (axis, distance) => {
      const offsets = fixed.map((point) => point[axis] - start[axis]);
      const nearest = offsets.reduce((a, b) => (Math.abs(b - distance) < Math.abs(a - distance) ? b : a));
      return Math.abs(nearest - distance) * pixels <= SNAP ? nearest : Math.round(distance);
    };
    return {
      move: (dx, dy) => shift(snapped(0, dx / pixels), snapped(1, -dy / pixels)),
      end: () => this.sendPositions(),
    };
  }

  sendPositions() {
    this.model.set("_xy", [...this.xy]);
    this.model.save_changes();
    this.light();
  }

  // Up and down follow the edges, where there are any.
  neighbor(node, direction) {
    const joined = direction[1] < 0 ? this.upper[node] : this.lower[node];
    const alongEdge = direction[1] ? super.neighbor(node, direction, (other) => joined.includes(other)) : null;
    return alongEdge ?? super.neighbor(node, direction);
  }

  press(event) {
    const moves = event.shiftKey && event.key in ARROWS && event.target === this.stage && this.shown !== null;
    if (!moves) return super.press(event);
    const [right, down] = ARROWS[event.key];
    this.mover(this.group(this.shown))(NUDGE * right, -NUDGE * down);
    // A key that is held would otherwise make Python place the labels for each small step.
    clearTimeout(this.sending);
    this.sending = setTimeout(() => this.sendPositions(), REST);
    return true;
  }
}

const render = ({ model, el }) => mount(new Diagram(model), model, el);

export default { render };
