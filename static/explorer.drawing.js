// Draws the map as SVG. The same drawing goes on the page and into the saved file.

// Mid-tones, which stand out on a light page and on a dark one.
const COLOURS = [
  "#1f9e93",
  "#e2822b",
  "#6f7fe0",
  "#d9549a",
  "#6aa832",
  "#a469d6",
  "#d9544a",
  "#3a9bdc",
  "#c2a112",
  "#a5714f",
  "#6c8f9c",
  "#ee9aa0",
];
const GREY = "#8f9996";
const FONT = "Inter, system-ui, sans-serif";
const MOST_LABELS = 260;

export const colourOf = (cluster) => COLOURS[cluster % COLOURS.length];

export function element(name, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

const tenth = (number) => Math.round(number * 10) / 10;
const circle = (x, y, r) => `M${tenth(x - r)} ${tenth(y)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const SHAPES = {
  feature: (x, y, r) => `M${tenth(x - r / 2)} ${tenth(y - r / 2)}h${r}v${r}h${-r}z`,
  waiting: (x, y, r) => circle(x, y, tenth(r * 0.85)),
  listed: circle,
  verified: (x, y, r, s = tenth(r * 1.45)) => `M${tenth(x)} ${tenth(y - s)}l${s} ${s}l${-s} ${s}l${-s} ${-s}z`,
};

// One path for many marks keeps thousands of points quick to draw.
export function marks(kind, places, radius, colour = GREY, opacity = 1) {
  const paint = kind === "waiting" ? { fill: "none", stroke: colour, "stroke-width": 1.3 } : { fill: colour };
  const d = places.map(({ x, y }) => SHAPES[kind](x, y, radius)).join("");
  return element("path", { d, class: kind, opacity, ...paint });
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${FONT}`;
const widthOf = (point) => (point.width ??= ruler.measureText(point.name).width + 4);

// Labels in the order given, each where it covers no earlier one. Each placed label is noted on its spot.
function labels(spots, radius, size, chosen) {
  const boxes = [];
  const texts = [];
  for (const spot of spots) {
    if (boxes.length === MOST_LABELS) break;
    const isChosen = spot.point === chosen;
    const width = widthOf(spot.point) * (isChosen ? 1.25 : 1);
    const offset = radius + (isChosen ? 9 : 3);
    const room = spot.isLit ? 0 : 7;
    const free = (left) =>
      left > 0 &&
      left + width < size.width &&
      !boxes.some(
        (box) => Math.abs(box.y - spot.y) < 14 + room && left < box.right + room && left + width > box.left - room,
      );
    const left = [spot.x + offset, spot.x - offset - width].find(free);
    if (left === undefined) continue;
    boxes.push((spot.label = { left, right: left + width, y: spot.y }));
    const look = spot.point.kind === "feature" ? { class: "feature", fill: "#56625f", "font-style": "italic" } : {};
    const weight = isChosen ? { "font-weight": 700, "font-size": 14 } : {};
    texts.push(element("text", { x: tenth(left), y: tenth(spot.y + 4), ...look, ...weight }, spot.point.name));
  }
  const halo = { stroke: "#fff", "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };
  return element("g", { "font-family": FONT, "font-size": 12, fill: "#1b2423", ...halo }, ...texts);
}

// `spots` are the points in view, most important first: {point, x, y, isLit}, in pixels.
export function drawing(spots, radius, size, chosen, hovered) {
  const lit = spots.filter((spot) => spot.isLit);
  const isDimmed = lit.length > 1;
  const layers = [];
  const layer = (some, opacity, featureOpacity) => {
    for (const kind of Object.keys(SHAPES)) {
      const groups = Map.groupBy(
        some.filter(({ point }) => point.kind === kind),
        ({ point }) => point.cluster,
      );
      for (const [cluster, group] of groups) {
        layers.push(marks(kind, group, radius, colourOf(cluster), kind === "feature" ? featureOpacity : opacity));
      }
    }
  };
  layer(
    spots.filter((spot) => !spot.isLit),
    isDimmed ? 0.4 : 0.9,
    isDimmed ? 0.15 : 0.4,
  );
  const centre = spots.find(({ point }) => point === chosen);
  if (centre) {
    const d = lit.map(({ x, y }) => `M${tenth(centre.x)} ${tenth(centre.y)}L${tenth(x)} ${tenth(y)}`).join("");
    layers.push(element("path", { d, stroke: GREY, opacity: 0.35, fill: "none" }));
  }
  layer(lit, 1, 1);
  const ringed = spots.filter(({ point }) => point === chosen || point === hovered);
  const d = ringed.map(({ x, y }) => circle(x, y, radius + 4)).join("");
  layers.push(element("path", { d, class: "ring", fill: "none", stroke: "#1b2423", "stroke-width": 1.5 }));
  // A label that the pointer is on stays where it is; only a point without one gets to the front.
  const first = ringed.filter(({ point }) => point === chosen || !point.hadLabel);
  const named = [...new Set([...first, ...lit, ...spots.filter(({ point }) => !isDimmed || point.kind !== "feature")])];
  return [...layers, labels(named, radius, size, chosen)];
}

// The view as a file of its own, on white, with its title and key.
export function svgFile(layers, size, title, key) {
  const columns = Math.max(1, Math.floor(size.width / 320));
  const height = size.height + 56 + 20 * Math.ceil(key.length / columns);
  const entries = key.flatMap(({ kind, colour, text }, place) => {
    const x = 22 + (place % columns) * (size.width / columns);
    const y = size.height + 52 + 20 * Math.floor(place / columns);
    return [marks(kind, [{ x, y }], 4.5, colour), element("text", { x: x + 12, y: y + 4 }, text)];
  });
  const file = element(
    "svg",
    {
      viewBox: `0 0 ${size.width} ${height}`,
      width: size.width,
      height,
      "font-family": FONT,
      "font-size": 12,
      fill: "#1b2423",
    },
    element("title", {}, title),
    element("rect", { width: size.width, height, fill: "#fff" }),
    element("svg", { width: size.width, height: size.height }, ...layers),
    element("text", { x: 16, y: size.height + 28, "font-size": 14, "font-weight": 700 }, title),
    ...entries,
  );
  return new Blob([new XMLSerializer().serializeToString(file)], { type: "image/svg+xml" });
}
