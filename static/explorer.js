// The map of concepts and features: choosing, searching, the keyboard, and an address that follows the view.
import { colourOf, drawing, marks, svgFile } from "./explorer.drawing.js";
import { View } from "./explorer.view.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STATES = {
  listed: "Has listed features.",
  verified: "Has verdicts, and no listed features.",
  waiting: "Waiting for its first verdict.",
};
const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("_", " ").trim();
const html = (name, properties) => Object.assign(document.createElement(name), properties);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const parameterOf = (point) => (point.kind === "feature" ? "feature" : "word");

function least(items, cost) {
  let [best, lowest] = [undefined, Infinity];
  for (const item of items) {
    const value = cost(item);
    if (value < lowest) [best, lowest] = [item, value];
  }
  return best;
}

// In the order in which they get labels: concepts of the norms, then added words, then features by how many have them.
function pointsOf(chart) {
  const concepts = chart.concepts.map(([kind, label, name, x, y, cluster]) => ({ kind, label, name, x, y, cluster }));
  const features = chart.features.map(([label, name, x, y, holders]) => ({
    kind: "feature",
    label,
    name,
    x,
    y,
    holders,
  }));
  const order = (point) => (point.kind === "waiting") * 100 + point.name.length;
  return [...concepts.sort((a, b) => order(a) - order(b)), ...features.sort((a, b) => b.holders - a.holders)];
}

class ConceptMap {
  linked = new Set();

  constructor(root) {
    this.root = root;
    this.chart = JSON.parse(root.querySelector("script").textContent);
    this.points = pointsOf(this.chart);
    this.svg = root.querySelector(".map-frame > svg");
    this.panel = root.querySelector(".map-panel");
    this.boxes = [...root.querySelectorAll(".map-kinds input")];
    this.view = new View(this.svg, this.points, () => this.redraw());
    this.view.followPointers(
      (at, pointer) => this.tap(at, pointer),
      (at) => this.hover(at),
    );
    this.svg.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => (this.view.measure(), this.redraw())).observe(this.svg);
    this.setUpKey();
    this.setUpSearch();
    this.readAddress();
    const actions = {
      in: () => this.view.magnify(1.6),
      out: () => this.view.magnify(1 / 1.6),
      reset: () => this.reset(),
      save: () => this.save(),
    };
    root
      .querySelectorAll("[data-do]")
      .forEach((button) => button.addEventListener("click", actions[button.dataset.do]));
  }

  get hiddenKinds() {
    return this.boxes.filter((box) => !box.checked).map((box) => box.value);
  }

  get shown() {
    const hidden = this.hiddenKinds;
    return this.points.filter((point) => !hidden.includes(point.kind) || this.isLit(point));
  }

  isLit(point) {
    return point === this.chosen || this.linked.has(point);
  }

  layers() {
    const placed = this.shown.map((point) => ({ point, isLit: this.isLit(point), ...this.view.place(point) }));
    this.spots = placed.filter((spot) => spot.isLit || this.view.holds(spot, -8));
    const room = (this.view.scale * 130) / Math.sqrt(this.chart.concepts.length);
    const layers = drawing(
      this.spots,
      Math.round(Math.min(5.5, 1.3 + room / 1.8) * 2) / 2,
      this.view.size,
      this.chosen,
      this.hovered,
    );
    for (const { point, label } of this.spots) if (point !== this.hovered) point.hadLabel = Boolean(label);
    return layers;
  }

  redraw() {
    this.nextFrame ??= requestAnimationFrame(() => {
      this.nextFrame = undefined;
      this.svg.replaceChildren(...this.layers());
    });
    // Browsers limit how often the address may change.
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => this.writeAddress(), 200);
  }

  pointAt({ x, y }, reach) {
    const distance = (spot) => Math.hypot(spot.x - x, spot.y - y);
    const within = (reach) =>
      least(
        this.spots.filter((spot) => distance(spot) < reach),
        (spot) => distance(spot) + 4 * (spot.point.kind === "feature"),
      );
    const labelled = this.spots.find(
      ({ label }) => label && x > label.left && x < label.right && Math.abs(y - label.y) < 7,
    );
    return (labelled ?? within(reach))?.point;
  }

  hover(at) {
    const point = at && this.spots ? this.pointAt(at, 10) : undefined;
    if (point === this.hovered) return;
    this.hovered = point;
    this.svg.classList.toggle("pointing", Boolean(point));
    this.redraw();
  }

  tap(at, pointer) {
    const point = this.pointAt(at, pointer === "touch" ? 22 : 10);
    if (point && point === this.chosen) location.assign(this.pageOf(point));
    else this.choose(point);
  }

  pageOf(point) {
    const parameter = parameterOf(point);
    return `${this.root.dataset[`${parameter}Page`]}?${new URLSearchParams({ [parameter]: point.label })}`;
  }

  async choose(point) {
    this.chosen = point;
    this.linked = new Set();
    this.redraw();
    if (!point) return this.panel.replaceChildren();
    const isFeature = point.kind === "feature";
    const about = html("p", { textContent: isFeature ? "A feature." : STATES[point.kind] });
    const link = html("a", {
      href: this.pageOf(point),
      textContent: isFeature ? "See its likeliest words" : "See its predicted features",
    });
    this.panel.replaceChildren(html("b", { textContent: point.name }), about, link);
    const labels = await this.linkedLabels(point);
    if (this.chosen !== point || !labels?.size) return;
    this.linked = new Set(
      this.points.filter((other) => (other.kind === "feature") !== isFeature && labels.has(other.label)),
    );
    about.append(
      isFeature ? ` Known of ${counted(labels.size, "concept")}.` : ` ${counted(labels.size, "feature")} known.`,
    );
    this.redraw();
  }

  async linkedLabels(point) {
    try {
      const query = new URLSearchParams({ [parameterOf(point)]: point.label });
      const response = await fetch(`${this.root.dataset.links}?${query}`, { headers: { Accept: "application/json" } });
      return new Set((await response.json()).labels);
    } catch {
      return undefined; // offline or signed out: the point is chosen all the same
    }
  }

  show(point) {
    // Close enough that a few dozen points are in view.
    const zoom = point.holders > 3 ? 1 : Math.max(this.view.zoom, Math.sqrt(this.points.length / 250));
    if (zoom === 1) this.view.frame(this.points);
    else this.view.go(point.x, point.y, zoom);
    this.choose(point);
  }

  reset() {
    this.choose(undefined);
    this.view.frame(this.points);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    const action = {
      "+": () => this.view.magnify(1.6),
      "=": () => this.view.magnify(1.6),
      "-": () => this.view.magnify(1 / 1.6),
      0: () => this.reset(),
      Escape: () => this.choose(undefined),
      Enter: () => this.chosen && location.assign(this.pageOf(this.chosen)),
    }[event.key];
    if (!arrow && !action) return;
    event.preventDefault();
    if (!arrow) action();
    else if (event.shiftKey) this.view.move(80 * arrow[0], 80 * arrow[1]);
    else this.step(arrow);
  }

  // To the nearest concept in that direction; from a feature, or with no concepts shown, to any point.
  step([right, down]) {
    const from = this.chosen ?? this.view;
    const concepts = this.shown.filter((point) => point.kind !== "feature");
    const next = least(this.chosen?.kind === "feature" || !concepts.length ? this.shown : concepts, ({ x, y }) => {
      const [along, aside] = [
        (x - from.x) * right + (y - from.y) * down,
        Math.abs((x - from.x) * down + (y - from.y) * right),
      ];
      return !this.chosen || along > 0 ? Math.abs(along) + 2 * aside : Infinity;
    });
    if (!next) return;
    if (!this.view.holds(this.view.place(next), 60) && this.view.zoom > 1) this.view.go(next.x, next.y);
    this.choose(next);
  }

  matches(text) {
    const wanted = folded(text);
    const holding = this.points.filter((point) =>
      (point.folded ??= [folded(point.name), folded(point.label)]).some((name) => name.includes(wanted)),
    );
    const rank = (point) => (point.folded.includes(wanted) ? 0 : point.folded[0].startsWith(wanted) ? 1 : 2);
    return wanted ? holding.sort((a, b) => rank(a) - rank(b)) : [];
  }

  setUpSearch() {
    const form = this.root.querySelector("form");
    const [input, list] = [form.querySelector("input"), form.querySelector("datalist")];
    input.addEventListener("input", () => {
      list.replaceChildren(
        ...this.matches(input.value)
          .slice(0, 12)
          .map((point) => html("option", { value: point.name })),
      );
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (input.value.trim()) this.find(this.matches(input.value)[0], input.value);
      if (this.chosen) this.svg.focus();
    });
  }

  find(point, text) {
    if (point) return this.show(point);
    this.choose(undefined);
    const link = html("a", { href: this.pageOf({ label: text }), textContent: "Look it up as a word" });
    this.panel.replaceChildren(html("p", { textContent: `“${text}” is not on the map.` }), link);
  }

  setUpKey() {
    const origin = [{ x: 0, y: 0 }];
    for (const box of this.boxes) {
      const count = this.points.filter((point) => point.kind === box.value).length;
      box.labels[0].querySelector("svg").append(marks(box.value, origin, 4.5));
      box.labels[0].querySelector("span").append(` (${count.toLocaleString("en")})`);
      box.addEventListener("change", () => this.redraw());
    }
    this.root.querySelectorAll("[data-cluster]").forEach((button, cluster) => {
      button.querySelector("svg").append(marks("listed", origin, 5.5, colourOf(cluster)));
      button.addEventListener("click", () => {
        this.choose(undefined);
        this.linked = new Set(this.points.filter((point) => point.cluster === cluster));
        this.view.frame([...this.linked]);
        this.svg.scrollIntoView({ block: "nearest" });
      });
    });
  }

  readAddress() {
    const query = new URLSearchParams(location.search);
    for (const box of this.boxes) box.checked = !query.getAll("hide").includes(box.value);
    const parameter = ["word", "feature"].find((name) => query.get(name));
    const label = query.get(parameter);
    if (parameter)
      this.find(
        this.points.find((point) => point.label === label && parameterOf(point) === parameter),
        label,
      );
    const view = ["x", "y", "zoom"].map((name) => Number.parseFloat(query.get(name)));
    if (view.every(Number.isFinite)) this.view.go(...view);
  }

  writeAddress() {
    const query = new URLSearchParams(this.hiddenKinds.map((kind) => ["hide", kind]));
    if (this.chosen) query.set(parameterOf(this.chosen), this.chosen.label);
    if (this.chosen || this.view.zoom > 1)
      for (const name of ["x", "y", "zoom"]) query.set(name, this.view[name].toFixed(1));
    history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  }

  save() {
    this.hovered = undefined;
    const kinds = this.boxes
      .filter((box) => box.checked)
      .map((box) => ({ kind: box.value, text: box.labels[0].textContent.trim() }));
    const clusters = this.chart.clusters.map(({ name, examples }, cluster) => ({
      kind: "listed",
      colour: colourOf(cluster),
      text: name || examples,
    }));
    const url = URL.createObjectURL(
      svgFile(this.layers(), this.view.size, this.root.dataset.title, [...kinds, ...clusters]),
    );
    html("a", { href: url, download: this.root.dataset.file }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  }
}

// The map may arrive after the page, when the worker has laid it out.
const started = new WeakSet();
function start() {
  const root = document.querySelector(".map");
  if (root && !started.has(root)) started.add(new ConceptMap(root).root);
}
document.addEventListener("htmx:afterSettle", start);
start();
