// The coding screen and the queue: a cursor over groups, a selection of their texts, and one request for each decision.
import { chooseFeature, chooseParts, chooseWording } from "./coding.dialogs.js";
import { poster } from "./outbox.js";

const root = document.getElementById("coding");
const element = (id) => document.getElementById(id);
const post = poster(root.dataset.csrfCookie);
const all = (selector, within = root) => [...within.querySelectorAll(selector)];
const groups = () => all(".group").filter((group) => !group.closest("details:not([open])"));
const isQueue = "queue" in root.dataset;
const skipped = [];
const boxes = (within) => all("input[data-text]", within);

let cursor = 0;
let queue = Promise.resolve(); // keys pressed while a decision is on its way act on its result
let dragged = [];
// From the key that asks for a dialog until it opens, what is typed is meant for that dialog and is no command.
let typedAhead = null;

// The cursor and the selection

const current = () => groups()[cursor];

function moveTo(place, focus = true) {
  cursor = Math.max(0, Math.min(place, groups().length - 1));
  const marked = current();
  for (const group of all(".group")) group.toggleAttribute("data-current", group === marked);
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
  const folds = all("details.fold").map((fold) => [fold.id, fold.open]);
  element("groups").innerHTML = html;
  for (const [id, isOpen] of folds) element(id)?.toggleAttribute("open", isOpen);
  element("undo").disabled = !element("last-step");
  moveTo(isQueue ? 0 : cursor);
}

function placeInQueue() {
  if (!isQueue) return [];
  const focus = element("word")?.dataset.focus ?? "";
  const passed = skipped.slice(-500).map((id) => ["skipped", id]);
  return [["queue", ""], ["focus", skipped.includes(focus) ? "" : focus], ...passed];
}

const getJson = (address) => fetch(address, { headers: { Accept: "application/json" } }).then((reply) => reply.json());
const redraw = () =>
  getJson(`.?${new URLSearchParams(placeInQueue())}`).then(
    (reply) => reply.html && draw(reply),
    () => null,
  );

function takeTypedAhead() {
  const typed = typedAhead ?? "";
  typedAhead = null;
  return typed;
}

function say(text, isError = false) {
  element("notice").textContent = text;
  element("notice").classList.toggle("error", isError);
  element("notice").hidden = !text;
}

async function decide(action, fields, word = element("word")) {
  element("saving").textContent = "Saving…";
  try {
    const reply = await post(`${word.dataset.address}decide/`, [["action", action], ...fields, ...placeInQueue()]);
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
    await redraw();
  }
}

async function codeAs(action, title, { splitting = false } = {}) {
  const texts = selection();
  if (!texts.length) return;
  const own = texts[0].closest(".group");
  const featureOf = ({ dataset }) => [Number(dataset.group), dataset.wording];
  const optionOf = ({ value, textContent }) => [Number(value), textContent];
  const features = isQueue ? all("data.other").map(optionOf) : all(".group[data-wording]").map(featureOf);
  const others = features.filter(([id]) => id !== Number(own.dataset.group));
  const alternatives = all("data", own).map(optionOf);
  const text = texts[0].dataset.text;
  const [word, ahead] = [element("word").value, takeTypedAhead()];
  const chosen = await chooseFeature({
    title,
    word,
    text,
    offered: splitting ? text : "",
    ahead,
    alternatives,
    others,
  });
  if (chosen) await decide(action, [...fieldsOf(texts), chosen]);
  else moveTo(cursor);
}

async function rename() {
  const { group, wording, type, isNew } = current()?.dataset ?? {};
  if (!isNew) return codeAs("move", "Code as another feature");
  const chosen = await chooseWording({ wording, type, ahead: takeTypedAhead() });
  if (chosen) await decide("rename", [["feature", group], ...chosen]);
  else moveTo(cursor);
}

async function resplit() {
  const [text] = selection();
  if (!text) return;
  const address = `${element("word").dataset.address}answers/?${new URLSearchParams({ text: text.dataset.text })}`;
  const { answers } = await getJson(address).finally(takeTypedAhead);
  if (!answers.length) return say("A write-in cannot be divided. Use Also to give it a second feature.");
  const chosen = await chooseParts(answers);
  if (chosen) await decide("resplit", chosen);
  else moveTo(cursor);
}

function skip() {
  if (element("word")) skipped.push(element("word").dataset.focus);
  return redraw();
}

const asked = () => root.querySelector("#asked .group");
const moveAll = (group, feature) => decide("move", [...fieldsOf(boxes(group)), ["feature", feature]]);
const DIALOGS = ["move", "split", "also", "rename", "resplit"];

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
  resplit,
  join: (button) => button?.isConnected && moveAll(button.closest(".group"), asked().dataset.group),
  instead: (button) => button?.isConnected && moveAll(asked(), button.dataset.feature),
  discard: () => selection().length && decide("discard", fieldsOf(selection())),
  undo: () => element("last-step") && decide("undo", [["step", element("last-step").value]], element("last-step")),
  next: () => (isQueue ? skip() : element("next-word").click()),
  down: () => moveTo(cursor + 1),
  up: () => moveTo(cursor - 1),
  right: () => moveWithin(1),
  left: () => moveWithin(-1),
  clear: () => (boxes().forEach((box) => (box.checked = false)), moveTo(cursor)),
};
const run = (action) => (queue = queue.then(action).catch(reportError));

function command(name, button) {
  if (!DIALOGS.includes(name)) return run(() => actions[name](button));
  if (typedAhead !== null) return;
  typedAhead = "";
  run(() => (selection().length ? actions[name]() : takeTypedAhead()));
}

// Keys

const KEYS = {
  Enter: "accept",
  a: "accept-sure",
  m: "move",
  s: "split",
  c: "also",
  r: "rename",
  p: "resplit",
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
  if (typedAhead !== null) {
    event.preventDefault();
    if (event.key === "Backspace") typedAhead = typedAhead.slice(0, -1);
    else if ([...event.key].length === 1) typedAhead += event.key;
    return;
  }
  const numbered = /^[1-9]$/.test(event.key) && root.querySelector(`[data-key="${event.key}"]`);
  if (numbered && !event.repeat) return command(numbered.dataset.action, numbered);
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  // The letter on the key where the layout is Latin, and elsewhere the key's place.
  const letter = /^[a-z]$/i.test(event.key) ? event.key : /^Key(.)$/.exec(event.code)?.[1];
  const action = KEYS[letter?.toLowerCase() ?? event.key];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) command(action);
});

// The mouse

root.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-action]");
  if (button && detail < 2) command(button.dataset.action, button);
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

const linked = all(".group").find((group) => `#feature-${group.dataset.group}` === location.hash);
linked?.closest("details")?.setAttribute("open", "");
element("undo").disabled = !element("last-step");
moveTo(groups().indexOf(linked));
