// The browser's page. It holds no logic: Python sends what to show, and where each step leads.

const PATIENCE = 1500; // milliseconds after which the page says that it is waiting for Python
const STOPS = "input, button:enabled:not(.fca-chip), .fca-card, li, .fca-table";

const added = ({ names }) => `+ ${names.join(", ")}`;
const set = (names) => `{${names.join(", ")}}`;

// Never 0% or 100% unless it is exactly that.
function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.1) return "<0.1%";
  if (share > 99.9 && share < 100) return ">99.9%";
  return `${share.toFixed(share % 1 && (share < 10 || share > 99) ? 1 : 0)}%`;
}

class Page {
  constructor(model) {
    this.model = model;
    this.search = h("input", {
      type: "search",
      placeholder: "Search attributes  ( / )",
      "aria-label": "Search attributes",
      oninput: () => this.send({ search: this.search.value }),
    });
    this.back = h("button", { onclick: () => this.send({ back: true }) }, "← Back");
    this.top = h("button", { onclick: () => this.go([]) }, "Top");
    const part = (name) => h("section", { class: `fca-${name}`, "aria-label": name });
    for (const name of ["found", "upper", "current", "lower", "further", "rules", "rows"]) this[name] = part(name);
    this.current.setAttribute("aria-live", "polite");
    this.waiting = h("p", { class: "fca-waiting", role: "status" });
    this.root = h(
      "div",
      { class: "fca-widget fca-browser", tabindex: -1, onfocusin: () => this.keepOneTabStop() },
      h("div", { class: "fca-bar" }, this.back, this.top, this.search),
      this.waiting,
      h(
        "div",
        { class: "fca-panes" },
        h("div", {}, this.found, this.upper, this.current, this.lower, this.further),
        h("div", {}, this.rules, this.rows),
      ),
      note("Keys: ↑ ↓ move, ← → reach the chosen attributes and scroll the rows, Enter takes a step, Backspace goes back, / searches."),
    );
    this.listeners = {
      "change:_view": () => this.showView(),
      "change:_found": () => this.showFound(),
      "change:_page": () => this.showRows(),
      "msg:custom": () => this.stopWaiting(),
    };
    this.showView();
    this.showFound();
  }

  send(message) {
    this.timer ??= setTimeout(() => {
      this.waiting.textContent =
        "Waiting for Python. The kernel is busy, or it has stopped: in that case, run the cell again.";
    }, PATIENCE);
    this.model.send(message);
  }

  stopWaiting() {
    clearTimeout(this.timer);
    this.timer = null;
    this.waiting.textContent = "";
  }

  // The second half of a double click would hit whatever the first has put under the pointer.
  stepOnClick(to) {
    return (event) => event.detail <= 1 && this.go(to);
  }

  go(to) {
    this.send({ go: to });
  }

  // A button for one step, with a bar for the share of `whole` that it leads to.
  step({ count, to }, name, whole, text = `${number(count)} · ${percent(count, whole)}`) {
    return h(
      "button",
      {
        class: "fca-step",
        style: `--share: ${whole ? (100 * count) / whole : 0}%`,
        onclick: this.stepOnClick(to),
      },
      h("span", { class: "fca-names" }, name),
      h("span", { class: "fca-count" }, text),
    );
  }

  steps(steps, total, button) {
    const buttons = steps.map(button);
    const more = (event) => event.detail <= 1 && this.send({ more: steps.length });
    if (total > steps.length) {
      buttons.push(h("button", { class: "fca-step", onclick: more }, `${number(total - steps.length)} more…`));
    }
    return h("div", { class: "fca-steps" }, buttons);
  }

  showView() {
    const view = this.model.get("_view");
    const hadFocus = this.root.contains(document.activeElement);
    const moved = view.depth !== this.depth;
    const position = this.stops().indexOf(document.activeElement);
    this.depth = view.depth;
    if (moved) this.search.value = "";
    this.back.disabled = !view.depth;
    this.top.disabled = !view.chosen.length;
    this.showUpper(view);
    this.showLower(view);
    this.showCurrent(view);
    this.showRules(view);
    this.showRows();
    if (hadFocus) ((!moved && this.stops()[position]) || this.card).focus({ preventScroll: moved });
  }

  // A larger group is named by what its objects share. Naming what it loses would look like the ×
  // of a chosen attribute, which leads elsewhere.
  showUpper({ count, total, chosen, upper, upper_total }) {
    if (!count && chosen.length) {
      const without = (step) => this.step(step, `without ${step.names[0]}`, total);
      this.upper.replaceChildren(heading("Take back a choice"), this.steps(chosen, 0, without));
      return;
    }
    const group = (step) => this.step(step, step.shared.join(", ") || "all objects", total);
    this.upper.replaceChildren(
      heading("More general", "the next larger groups, by what their objects share"),
      upper_total ? this.steps(upper, upper_total, group) : note("These are all objects."),
    );
  }

  showLower({ count, lower, lower_total, further, further_total }) {
    const narrower = (step) => this.step(step, step.count ? added(step) : "+ any other attribute", count);
    this.lower.hidden = !count;
    this.lower.replaceChildren(
      heading("More specific", "the next smaller groups, by what they add"),
      lower_total ? this.steps(lower, lower_total, narrower) : note("These objects have all attributes."),
    );
    this.further.hidden = !further_total;
    this.further.replaceChildren(
      heading("Other attributes", "each picks out a part of one of those groups"),
      this.steps(further, further_total, narrower),
    );
  }

  showCurrent({ count, total, chosen, implied }) {
    const chip = ({ names: [name], count: without, to }) => {
      const title = `Without this choice: ${counted(without, "object")}`;
      return h("button", { class: "fca-chip", "aria-label": `Remove ${name}`, title, onclick: this.stepOnClick(to) }, `${name} ×`);
    };
    const remark = count ? "No attribute is shared by all." : "No object has all of these.";
    this.card = h(
      "div",
      { class: "fca-card", tabindex: 0 },
      h("strong", {}, counted(count, "object")),
      h("small", {}, `${percent(count, total)} of ${number(total)}`),
      h(
        "div",
        { class: "fca-chips" },
        chosen.map(chip),
        implied.length > 0 && h("span", { class: "fca-count" }, chosen.length ? "and so also" : "all have"),
        implied.map((name) => h("span", { class: "fca-chip fca-implied" }, name)),
      ),
      (!count || chosen.length + implied.length === 0) && note(remark),
    );
    this.current.replaceChildren(this.card);
  }

  showRules({ count, implications, near, min_confidence }) {
    const rule = ({ premise, conclusion }) => h("li", {}, `${set(premise)} ⇒ ${set(conclusion)}`);
    const almost = (step) =>
      this.step(step, `→ ${step.names[0]}`, count, `${number(step.count)} of ${number(count)} · ${percent(step.count, count)}`);
    this.rules.hidden = !count;
    this.rules.replaceChildren(
      heading("Implications", `hold for all ${number(count)} here`),
      implications.length ? h("ul", {}, implications.map(rule)) : note("None here."),
      heading("Near-implications", `hold for at least ${percent(min_confidence, 1)} here`),
      near.length ? h("div", { class: "fca-steps" }, near.map(almost)) : note("None here."),
    );
  }

  showFound() {
    const { query, total, steps } = this.model.get("_found");
    const whole = this.model.get("_view").count;
    this.found.hidden = !query.trim();
    this.found.replaceChildren(
      heading("Found", total > steps.length && `the first ${steps.length} of ${number(total)}`),
      total ? this.steps(steps, 0, (step) => this.step(step, added(step), whole)) : note("No other attribute has such a name."),
    );
    this.keepOneTabStop();
    if (this.awaited === query) this.takeFirstFound();
  }

  // Enter may come before the answer to the last letter.
  takeFirstFound() {
    const { query, steps } = this.model.get("_found");
    this.awaited = query === this.search.value ? null : this.search.value;
    if (this.awaited === null && steps.length) this.go(steps[0].to);
  }

  showRows() {
    const { start, size, columns, hidden_columns, labels, cells } = this.model.get("_page");
    const { count } = this.model.get("_view");
    const turned = this.rows.contains(document.activeElement) && document.activeElement.textContent;
    const turn = (text, to) => {
      const onclick = () => this.send({ page: to });
      return h("button", { onclick, disabled: to < 0 || to >= count }, text);
    };
    const row = (label, i) =>
      h("tr", {}, h("th", { scope: "row" }, label), cells[i].map((cell) => h("td", {}, cell)));
    const head = h("tr", {}, h("td"), columns.map((name) => h("th", { scope: "col" }, name)));
    const turns = count > size ? [turn("Previous", start - size), turn("Next", start + size)] : [];
    let range = `${number(start + 1)}–${number(start + labels.length)} of ${number(count)}`;
    if (columns.length > 1) range += `; ${counted(columns.length, "column")}`;
    if (hidden_columns) range += `, and ${number(hidden_columns)} more that are not shown`;
    this.rows.replaceChildren(
      heading("Rows", count > 0 && range),
      count
        ? h("div", { class: "fca-table" }, h("table", {}, h("thead", {}, head), h("tbody", {}, labels.map(row))))
        : note("No row has all these attributes."),
      h("div", { class: "fca-bar" }, turns),
    );
    this.keepOneTabStop();
    const usable = turns.filter((button) => !button.disabled);
    if (turned) (usable.find((button) => button.textContent === turned) ?? usable[0] ?? this.card).focus();
  }

  // What the arrow keys visit, from top to bottom.
  stops() {
    return [...this.root.querySelectorAll(STOPS)].filter((element) => !element.closest("[hidden]"));
  }

  // The arrow keys reach everything, so that a single Tab can leave the browser.
  keepOneTabStop() {
    const all = [...this.root.querySelectorAll(`${STOPS}, button, ul, .fca-steps`)];
    const current = all.includes(document.activeElement) ? document.activeElement : this.card;
    for (const element of all) element.tabIndex = element === current ? 0 : -1;
  }

  press({ key, target }) {
    const typing = target === this.search;
    const move = (stops, from, by) => stops[clamp(stops.indexOf(from) + by, 0, stops.length - 1)].focus();
    const chips = [this.card, ...this.card.querySelectorAll("button")];
    if (key === "ArrowDown" || key === "ArrowUp") move(this.stops(), target.closest(STOPS), key === "ArrowUp" ? -1 : 1);
    else if (key === "ArrowRight" && chips.includes(target)) move(chips, target, 1);
    else if (key === "ArrowLeft" && chips.includes(target)) move(chips, target, -1);
    else if (key === "Enter" && typing) this.takeFirstFound();
    else if (key === "Backspace" && !typing) this.back.click();
    else if (key === "/" && !typing) this.search.focus();
    else if (key === "Escape" && typing) {
      this.search.value = "";
      this.send({ search: "" });
      this.card.focus();
    } else return false;
    return true;
  }
}

const render = ({ model, el }) => mount(new Page(model), model, el);

export default { render };
