// A block's heat map: moving about it by pointer, key or search, and asking people about a cell.
import { MapView } from "./blocks.drawing.js";

const element = (id) => document.getElementById(id);
const [frame, canvas, reading] = ["map", "canvas", "reading"].map(element);
const JUMP = 10;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

async function request(address, options = {}) {
  const response = await fetch(address, { ...options, headers: { Accept: "application/json", ...options.headers } });
  const reply = await response.json().catch(() => ({ error: "The site did not answer: load this page again." }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

let view;
let isSending = false;
const codesBefore = new Map(); // of the cells that were asked about on this page, to show again if that is undone

function stateOf(code) {
  const { codes } = view.data;
  if (code < codes.LISTED)
    return `filled as ${code >= codes.FILLED_TRUE}, with a probability of ${code % codes.FILLED_TRUE}%`;
  return {
    [codes.LISTED]: "listed",
    [codes.JUDGED_TRUE]: "judged true",
    [codes.JUDGED_FALSE]: "judged false",
    [codes.ASKED]: "being asked",
    [codes.PICKED]: "being asked, at a researcher’s wish",
  }[code];
}

function select(cell, note = "") {
  const { words, features, codes } = view.data;
  const code = view.codeAt(cell);
  view.selected = cell;
  view.draw();
  const pair = document.createElement("strong");
  pair.textContent = `${words[cell.row][1]} … ${features[cell.column][1]}`;
  reading.replaceChildren(pair, `: ${stateOf(code)}. ${note}`);
  element("ask").hidden = !(code < codes.LISTED || code === codes.PICKED);
  element("ask").textContent = code === codes.PICKED ? "Take the question back" : "Ask people";
  offer(code === codes.PICKED && `${reading.dataset.verify}?feature=${features[cell.column][0]}`, "Answer it yourself");
}

function offer(address, text) {
  Object.assign(element("follow"), { hidden: !address, href: address || "#", textContent: text });
}

async function askOrTakeBack() {
  const cell = view.selected;
  if (isSending || element("ask").hidden) return;
  const { words, features, codes } = view.data;
  const [code, key] = [view.codeAt(cell), `${cell.row} ${cell.column}`];
  const takeBack = code === codes.PICKED;
  const body = new URLSearchParams({
    concept: words[cell.row][0],
    feature: features[cell.column][0],
    take_back: takeBack,
  });
  const headers = { "X-CSRFToken": element("cell").csrfmiddlewaretoken.value };
  isSending = true;
  try {
    const { asked, pair } = await request(element("cell").action, { method: "POST", body, headers });
    if (asked) codesBefore.set(key, code);
    if (takeBack && !codesBefore.has(key)) await loadCells();
    else if (asked || takeBack) view.setCode(cell, asked ? codes.PICKED : codesBefore.get(key));
    select(cell, pair ? "Raters have had this question, and could not decide." : "");
    if (pair) offer(pair, "Rule on it");
  } catch (error) {
    select(cell, error.message);
  }
  isSending = false;
}

const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

async function loadCells() {
  const data = await request("cells/");
  data.cells = decoded(data.cells);
  // The model may have filled the block afresh, in another order.
  const order = ({ words, features }) => JSON.stringify([words, features]);
  if (view && order(data) !== order(view.data)) return location.reload();
  view ??= new MapView(frame, canvas, data);
  view.data = data;
  view.recolour();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { row, column } = view.selected ?? view.cellAt(view.left, view.top);
  const far = event.shiftKey ? JUMP : 1;
  const page = Math.floor((view.height - view.top) / view.cellHeight);
  const [down, across] =
    STEPS[event.key]?.map((step) => (view.selected ? far * step : 0)) ??
    { PageUp: [-page, 0], PageDown: [page, 0], Home: [0, -Infinity], End: [0, Infinity] }[event.key] ??
    [];
  const within = (place, count) => Math.max(0, Math.min(place, count - 1));
  if (down !== undefined) {
    const cell = { row: within(row + down, view.rows), column: within(column + across, view.columns) };
    view.scrollTo(cell);
    select(cell);
  } else if (event.key === "+" || event.key === "=") view.zoomBy(1);
  else if (event.key === "-") view.zoomBy(-1);
  else if (event.key === "Enter" || event.key === " ") {
    if (view.selected && !event.repeat) askOrTakeBack();
  } else return;
  event.preventDefault();
}

const isSelected = (cell) => cell.row === view.selected?.row && cell.column === view.selected?.column;

// A mouse has selected the cell by coming over it. A finger selects with its first tap.
function onClick({ offsetX, offsetY, detail }) {
  const cell = view.cellAt(offsetX, offsetY);
  if (!cell) return;
  if (!view.isLabelled) {
    select(cell);
    view.zoomUntilLabelled();
  } else if (!isSelected(cell)) select(cell);
  // The second half of a double click would take the question back, or ask about what the zoom brought there.
  else if (detail < 2 || lastPointer !== "mouse") askOrTakeBack();
}

let lastPointer = "mouse";

function onPointerMove({ pointerType, offsetX, offsetY }) {
  const cell = pointerType === "mouse" && view.cellAt(offsetX, offsetY);
  if (cell && !isSelected(cell)) select(cell);
}

function find(event) {
  event?.preventDefault();
  const placeOf = (id, items, otherwise) => {
    const typed = element(id).value.trim().toLowerCase();
    const labels = items.map(([, label]) => label.toLowerCase());
    if (!typed) return otherwise ?? 0;
    return labels.includes(typed) ? labels.indexOf(typed) : labels.findIndex((label) => label.includes(typed));
  };
  const row = placeOf("find-word", view.data.words, view.selected?.row);
  const column = placeOf("find-feature", view.data.features, view.selected?.column);
  if (row < 0 || column < 0) {
    element("ask").hidden = element("follow").hidden = true;
    return reading.replaceChildren(`This block has no such ${row < 0 ? "word" : "feature"}.`);
  }
  select({ row, column });
  view.zoomUntilLabelled();
  view.centreOn({ row, column });
  frame.focus();
}

function listen() {
  frame.addEventListener("scroll", () => view.draw());
  frame.addEventListener("keydown", onKey);
  canvas.addEventListener("pointerdown", ({ pointerType }) => (lastPointer = pointerType));
  canvas.addEventListener("pointermove", onPointerMove);
  canvas.addEventListener("click", onClick);
  element("find").addEventListener("submit", find);
  element("cell").addEventListener("submit", (event) => (event.preventDefault(), askOrTakeBack()));
  element("zoom-in").addEventListener("click", () => view.zoomBy(1));
  element("zoom-out").addEventListener("click", () => view.zoomBy(-1));
  element("zoom-whole").addEventListener("click", () => view.zoomBy(-Infinity));
  addEventListener("resize", () => view.layOut());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => view.recolour());
}

try {
  await loadCells();
  for (const name of ["words", "features"])
    element(name).replaceChildren(...view.data[name].map(([, label]) => new Option(label)));
  listen();
  reading.textContent = `${view.rows.toLocaleString("en")} words by ${view.columns.toLocaleString("en")} features. Choose a cell to read it.`;
} catch (error) {
  reading.textContent = error.message;
}
