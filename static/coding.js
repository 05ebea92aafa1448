// The coding screen: a cursor over a word's groups, a selection of their texts, and one request for each decision.
import { chooseFeature, chooseWording } from "./coding.dialogs.js";
import { poster } from "./outbox.js";

const root = document.getElementById("coding");
const element = (id) => document.getElementById(id);
const post = poster(root.dataset.csrfCookie);
const all = (selector, within = root) => [...within.querySelectorAll(selector)];
const groups = () => all(".group");
const boxes = (within) => all("input[data-text]", within);

let cursor = 0;
let queue = Promise.resolve(); // keys pressed while a decision is on its way act on its result
let dragged = [];

// The cursor and the selection

const current = () => groups()[cursor];

function moveTo(place, focus = true) {
  cursor = Math.max(0, Math.min(place, groups().length - 1));
  for (const group of groups()) group.toggleAttribute("data-current", group === current());
  if (focus) current()?.focus({ preventScroll: true });
  if (focus) current()?.scrollIntoView({ block: "nearest" });
}

function moveWithin(step) {
  const texts = current() ? boxes(current()) : [];
  (texts[texts.indexOf(document.activeElement) + step] ?? (step < 0 ? current() : texts.at(-1)))?.focus();
}

// What an action is for: the ticked texts, or else the text with the focus, or else the whole group at the cursor.
function selection() {
  const ticked = boxes().filter((box) => box.checked);
  if (ticked.length) return ticked;
  return document.activeElement.matches("input[data-text]")
    ? [document.activeElement]
    : current()
      ? boxes(current())
      : [];
}

const fieldsOf = (texts) =>
  texts.flatMap((box) => [
    ["group", box.closest(".group").dataset.group],
    ["text", box.dataset.text],
  ]);

// Decisions

function draw({ html }) {
  element("groups").innerHTML = html;
  element("undo").disabled = !element("last-step");
  moveTo(cursor);
}

function say(text, isError = false) {
  element("notice").textContent = text;
  element("notice").classList.toggle("error", isError);
  element("notice").hidden = !text;
}

async function decide(action, fields) {
  element("saving").textContent = "Saving…";
  try {
    const reply = await post("decide/", [["action", action], ...fields]);
    draw(reply);
    say(reply.notes.join(" "));
    element("saving").textContent = "Saved";
  } catch (failure) {
    const causes = { offline: "The site cannot be reached.", "signed-out": "You are no longer signed in." };
    say(
      failure.message ||
        `${causes[failure.kind] ?? "The screen was out of date."} That step may not be saved: check it, and do it again.`,
      true,
    );
    element("saving").textContent = "";
    await fetch(".", { headers: { Accept: "application/json" } })
      .then((response) => response.json())
      .then(draw, () => null);
  }
}

async function codeAs(action, title, { splitting = false } = {}) {
  const texts = selection();
  if (!texts.length) return;
  const own = texts[0].closest(".group");
  const featureOf = ({ dataset }) => [Number(dataset.group), dataset.wording];
  const others = all(".group[data-wording]")
    .filter((group) => group !== own)
    .map(featureOf);
  const alternatives = all("data", own).map(({ value, textContent }) => [Number(value), textContent]);
  const text = texts[0].dataset.text;
  const chosen = await chooseFeature({ title, text, typed: splitting ? text : "", alternatives, others });
  if (chosen) await decide(action, [...fieldsOf(texts), chosen]);
  else moveTo(cursor);
}

async function rename() {
  const { group, wording, type, isNew } = current()?.dataset ?? {};
  if (!isNew) return codeAs("move", "Code as another feature");
  const chosen = await chooseWording({ wording, type });
  if (chosen) await decide("rename", [["feature", group], ...chosen]);
  else moveTo(cursor);
}

const actions = {
  accept: () => selection().length && decide("accept", fieldsOf(selection())),
  "accept-sure": () => {
    const texts = all(".group[data-status='sure']").flatMap((group) => boxes(group));
    return texts.length && decide("accept", fieldsOf(texts));
  },
  move: () => codeAs("move", "Move to a feature"),
  split: () => codeAs("move", "Split off as a feature", { splitting: true }),
  also: () => codeAs("also", "Give a second feature"),
  rename,
  discard: () => selection().length && decide("discard", fieldsOf(selection())),
  undo: () => element("last-step") && decide("undo", [["step", element("last-step").value]]),
  next: () => element("next-word").click(),
  down: () => moveTo(cursor + 1),
  up: () => moveTo(cursor - 1),
  right: () => moveWithin(1),
  left: () => moveWithin(-1),
  clear: () => (boxes().forEach((box) => (box.checked = false)), moveTo(cursor)),
};
const run = (action) => (queue = queue.then(action).catch(reportError));

// Keys

const KEYS = {
  Enter: "accept",
  a: "accept-sure",
  m: "move",
  s: "split",
  c: "also",
  r: "rename",
  d: "discard",
  Delete: "discard",
  z: "undo",
  n: "next",
  ArrowDown: "down",
  ArrowUp: "up",
  ArrowRight: "right",
  ArrowLeft: "left",
  Escape: "clear",
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog")) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  // The letter on the key where the layout is Latin, and elsewhere the key's place.
  const letter = /^[a-z]$/i.test(event.key) ? event.key : /^Key(.)$/.exec(event.code)?.[1];
  const action = actions[KEYS[letter?.toLowerCase() ?? event.key]];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) run(action);
});

// The mouse

root.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-action]");
  if (button && detail < 2) run(actions[button.dataset.action]);
  else if (target.closest(".group")) moveTo(groups().indexOf(target.closest(".group")), false);
});

root.addEventListener("dragstart", (event) => {
  const own = boxes(event.target.closest("[draggable]"));
  dragged = own.some((box) => box.checked) ? boxes().filter((box) => box.checked) : own;
  event.dataTransfer.setData("text/plain", dragged.map((box) => box.dataset.text).join("\n"));
});

const dropPlace = ({ target }) =>
  dragged.length && target.closest?.(".group[data-wording], [data-action='discard'], [data-action='split']");

root.addEventListener("dragover", (event) => {
  for (const marked of all("[data-drop]")) delete marked.dataset.drop;
  if (!dropPlace(event)) return;
  event.preventDefault();
  dropPlace(event).dataset.drop = "";
});

root.addEventListener("drop", (event) => {
  const [place, texts] = [dropPlace(event), dragged];
  if (!place || texts.every((box) => place.contains(box))) return;
  event.preventDefault();
  for (const box of boxes()) box.checked = texts.includes(box);
  run(actions[place.dataset.action] ?? (() => decide("move", [...fieldsOf(texts), ["feature", place.dataset.group]])));
});

root.addEventListener("dragend", () => {
  dragged = [];
  for (const marked of all("[data-drop]")) delete marked.dataset.drop;
});

element("undo").disabled = !element("last-step");
moveTo(
  Math.max(
    0,
    groups().findIndex((group) => `#feature-${group.dataset.group}` === location.hash),
  ),
);
