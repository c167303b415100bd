// A scatter plot of rules. Dots go on a canvas, which stays quick with tens of thousands of them.

const MARGIN = { left: 64, right: 12, top: 12, bottom: 44 };
const LISTED = 50; // rules of a dot that are listed at first
const SCATTER_HELP = [
  "Point at a dot to see its rules. Click to select it, which keeps them here; Shift adds.",
  "Drag to pan. After a click, the wheel zooms.",
  "Keys: arrows go from dot to dot, Enter selects, + − 0 zoom.",
];

// About `count` round values from `low` to `high`, each with its text.
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => {
    const value = Number(((first + i) * step).toPrecision(12));
    return [value, String(value)];
  });
}

// The range of the values, with a little room at both ends.
function padded(values) {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const room = high - low > 1e-9 * Math.abs(high) ? 0.04 * (high - low) : 0.05 * Math.abs(high) || 0.05;
  return [low - room, high + room];
}

class Scatter extends Picture {
  constructor(model) {
    super(model, SCATTER_HELP);
    this.dots = this.content.dots;
    this.count = this.dots.length;
    this.ranges = [padded(this.dots.map((dot) => dot.x)), padded(this.dots.map((dot) => dot.y))];
    this.canvas = h("canvas");
    this.axes = svg("g", { class: "fca-axes" });
    this.stage.append(svg("svg", {}, this.axes), this.canvas, svg("svg", {}, this.rings));
    this.readSelection();
  }

  rows(dot) {
    return this.dots[dot].rows;
  }

  radius(dot) {
    return this.dots[dot].radius;
  }

  place(dot) {
    const { x, y } = this.dots[dot];
    return [this.across.start + this.across.slope * x, this.up.start + this.up.slope * y];
  }

  // Each axis is a straight line from values to pixels.
  measure() {
    const line = ([low, high], from, to) => {
      const slope = (to - from) / (high - low);
      return { slope, start: from - slope * low };
    };
    this.area = { ...MARGIN, right: this.width - MARGIN.right, bottom: this.height - MARGIN.bottom };
    this.across = line(this.ranges[0], this.area.left, this.area.right);
    this.up = line(this.ranges[1], this.area.bottom, this.area.top);
  }

  draw() {
    this.drawAxes();
    const { canvas, area } = this;
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.rect(area.left, area.top, area.right - area.left, area.bottom - area.top);
    pen.clip();
    this.dots.forEach(({ color, radius }, dot) => {
      pen.fillStyle = color;
      pen.beginPath();
      pen.arc(...this.onScreen(dot), radius, 0, 2 * Math.PI);
      pen.fill();
    });
  }

  drawAxes() {
    const { left, right, top, bottom } = this.area;
    const { zoom } = this.view;
    // The pixel and the text of each tick between two pixels.
    const marks = ({ start, slope }, shift, from, to, spacing) => {
      const value = (pixel) => ((pixel - shift) / zoom - start) / slope;
      const found = ticks(value(from), value(to), Math.abs(to - from) / spacing);
      return found.map(([tick, text]) => [shift + zoom * (start + slope * tick), text]);
    };
    this.axes.replaceChildren(
      ...marks(this.across, this.view.x, left, right, 70).flatMap(([x, text]) => [
        svg("line", { x1: x, x2: x, y1: top, y2: bottom, class: "fca-x" }),
        svg("text", { x, y: bottom + 16, "text-anchor": "middle", class: "fca-x" }, text),
      ]),
      ...marks(this.up, this.view.y, bottom, top, 45).flatMap(([y, text]) => [
        svg("line", { x1: left, x2: right, y1: y, y2: y, class: "fca-y" }),
        svg("text", { x: left - 6, y: y + 4, "text-anchor": "end", class: "fca-y" }, text),
      ]),
      svg("text", { x: (left + right) / 2, y: bottom + 36, "text-anchor": "middle" }, this.content.x),
      svg("text", { transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, this.content.y),
    );
  }

  describe(dot) {
    const { rows, where } = this.dots[dot];
    const entry = (row) => h("li", {}, this.content.rules[row], h("small", {}, this.content.measures[row]));
    const list = h("ul", {}, rows.slice(0, LISTED).map(entry));
    const showAll = ({ target }) => {
      fill(list, {}, [rows.slice(LISTED).map(entry)]);
      this.details.focus();
      target.remove();
    };
    const parts = [h("strong", {}, counted(rows.length, "rule")), note(where), list];
    if (rows.length > LISTED) parts.push(h("button", { onclick: showAll }, `${number(rows.length - LISTED)} more…`));
    return parts;
  }
}

const render = ({ model, el }) => mount(new Scatter(model), model, el);

export default { render };
