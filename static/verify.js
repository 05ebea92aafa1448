// The verify page: a word's questions, answered by key or click, with undo and a box for missing features.
import { newToken, pause } from "./outbox.js";
import { TaskPage, element, isComposing, once, text } from "./task.js";

const TYPING_PAUSE_MILLISECONDS = 400;
const page = new TaskPage({ render, start: (place) => moveTo(place ?? firstUnanswered(0)), refresh, onSent });

let screen = null; // the one last shown
let cursor = 0;
let shownAt = 0;
const history = [];
const refused = new Set(); // questions

// Showing

function render(next) {
  screen = next;
  screen.added ??= [];
  if (screen.by_feature && !screen.whole_statements) element("heading").prepend("… ");
  element("write-in").hidden = screen.by_feature;
  element("write-in").reset();
  showSimilar([]);
  showInstructions();
  element("questions").replaceChildren(...screen.questions.map(rowFor));
}

function create(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showInstructions() {
  const instructions = element("instructions");
  if (instructions.textContent && instructions.textContent !== screen.instructions) element("help").open = true;
  instructions.textContent = screen.instructions;
  const key = (name) => create("kbd", {}, name.toString().toUpperCase());
  const keys = screen.answers.flatMap(({ label, letter }, place) => {
    const names = [...new Set([letter, String(place + 1)])];
    return [...names.flatMap((name) => [key(name), " "]), `${label}, `];
  });
  element("answer-keys").replaceChildren(...keys);
}

function answerButton({ value, label, letter }) {
  const key = create("kbd", {}, letter.toUpperCase());
  key.setAttribute("aria-hidden", "true");
  return create("button", { type: "button", value }, `${label} `, key);
}

function rowFor(question) {
  const row = element("question").content.firstElementChild.cloneNode(true);
  row.querySelector(".text").textContent = question.text;
  if (question.image) row.prepend(question.image);
  row.querySelector("code").textContent = question.label === question.text ? "" : (question.label ?? "");
  row.querySelector(".note").textContent = [question.note, question.why].filter(Boolean).join(" · ");
  const parts = screen.by_feature ? [question.text, screen.heading] : [screen.heading, question.text];
  row.querySelector(".answers").setAttribute("aria-label", screen.whole_statements ? question.text : parts.join(" "));
  row.querySelector(".answers").append(...screen.answers.map(answerButton));
  return row;
}

const isComplete = () => page.isShowing && screen.questions.every((question) => question.answer);

function refresh() {
  if (page.isShowing)
    screen.questions.forEach((question, place) => refreshRow(element("questions").children[place], question, place));
  if (page.isShowing) showAdded();
  element("next").hidden = !isComplete();
  element("unknown").hidden = !page.isShowing || screen.by_feature;
  element("undo").disabled = !history.length;
}

function refreshRow(row, question, place) {
  if (place === cursor) row.setAttribute("aria-current", "true");
  else row.removeAttribute("aria-current");
  for (const button of row.querySelectorAll("button"))
    button.setAttribute("aria-pressed", button.value === question.answer);
  const saved = question.answer ? "saved" : "unanswered";
  const state = refused.has(question.id)
    ? "notSaved"
    : page.outbox.waiting.some((fields) => fields.question === question.id)
      ? "saving"
      : saved;
  row.querySelector(".state").setAttribute("aria-label", text(state));
  row.querySelector(".state").dataset.state = state;
}

function onSent({ path, fields }, failure, reply) {
  if (path === "write-in/") onFeatureSent(fields, failure, reply);
  else if (failure?.kind === "refused") {
    refused.add(fields.question);
    page.refusal = text("answerRefused");
  }
}

// Answering

function firstUnanswered(from) {
  const places = [...screen.questions.keys()];
  return [...places.slice(from), ...places].find((place) => !screen.questions[place].answer) ?? places.length;
}

// One place past the last question is the Next button.
function moveTo(place, scroll = true) {
  cursor = Math.max(0, Math.min(place, screen.questions.length - (isComplete() ? 0 : 1)));
  shownAt = performance.now();
  refresh();
  const target = element("questions").children[cursor] ?? element("next");
  target.focus({ preventScroll: true });
  if (scroll) target.scrollIntoView({ block: "nearest" });
}

function send(from, question, answer, milliseconds = "") {
  question.answer = answer;
  const fields = { question: question.id, answer: answer ?? "undo", token: newToken(), design: from.design };
  page.send(from, "answer/", { ...fields, milliseconds });
}

// The page never scrolls under a finger: a double tap would land on another question.
function answer(place, value, scroll) {
  const question = screen.questions[place];
  if (!question || question.answer === value) return;
  history.push({ screen, place, before: question.answer });
  send(screen, question, value, Math.round(performance.now() - shownAt));
  moveTo(firstUnanswered(place), scroll);
}

// A feature that is typed, but not yet added, is meant all the same.
function next() {
  if (element("write-in-text").value.trim()) addFeature(element("write-in-text").value);
  page.advance();
}

function skipUnknownWord() {
  history.push({ screen, place: cursor, wasUnknown: true });
  page.setUnknown(screen, true);
  page.advance();
}

function undo() {
  const step = history.pop();
  if (!step) return;
  if (step.wasUnknown) page.setUnknown(step.screen, false);
  else if (step.addition) removeFeature(step.screen, step.addition);
  else {
    // An answer from before a change of scale cannot be given again under this one.
    const isOnScale = step.screen.answers.some(({ value }) => value === step.before);
    send(step.screen, step.screen.questions[step.place], isOnScale ? step.before : null);
  }
  if (page.isShowing && step.screen === screen) return moveTo(step.place);
  page.goBackTo(step.screen, step.place);
}

// Adding a feature

function addFeature(typed) {
  const feature = typed.trim().replace(/\s+/g, " ");
  if (feature && !screen.added.some((addition) => addition.fields.text === feature && !addition.isRefused)) {
    const fields = { assignment: screen.assignment, text: feature, token: newToken(), design: screen.design };
    const addition = { fields, result: text("savingFeature", { feature }) };
    screen.added.push(addition);
    history.push({ screen, place: cursor, addition });
    page.send(screen, "write-in/", fields);
  }
  element("write-in").reset();
  showSimilar([]);
  moveTo(firstUnanswered(0), false);
}

function removeFeature(from, addition) {
  from.added = from.added.filter((other) => other !== addition);
  if (addition.question) addition.question.answer = addition.before;
  page.send(from, "write-in/", { ...addition.fields, undo: true });
}

function onFeatureSent(fields, failure, reply) {
  const step = history.find(({ addition }) => addition?.fields === fields);
  if (failure?.kind === "refused") {
    const result = `${text("featureRefused", { feature: fields.text })} ${failure.message}`;
    // Beside the box if its word is still in view, and else where it cannot be missed.
    if (step) Object.assign(step.addition, { result, isRefused: true });
    if (step?.screen !== screen && !fields.undo) page.refusal = result;
  } else if (step && reply?.question) {
    const question = step.screen.questions.find(({ id }) => id === reply.question.id);
    Object.assign(step.addition, {
      result: text("featureAdded", { feature: reply.question.text }),
      question,
      before: question?.answer,
    });
    // Unless they have answered it themselves in the meantime.
    if (question && !page.outbox.waiting.some((later) => later.question === question.id)) question.answer = "yes";
  } else if (step && reply) step.addition.result = text("featureSuggested", { feature: reply.suggested });
}

function showAdded() {
  const results = screen.added.map(({ result }) => result);
  // A screen reader reads the list out whenever it is replaced.
  if (element("added").textContent === results.join("")) return;
  element("added").replaceChildren(...results.map((result) => create("li", {}, result)));
}

function showSimilar(wordings) {
  element("similar").hidden = !wordings.length;
  const button = (wording) =>
    create("button", { type: "button", className: "small", onclick: () => addFeature(wording) }, wording);
  element("similar-wordings").replaceChildren(...wordings.map(button));
}

async function suggestFeatures({ target }) {
  const typed = target.value;
  const isCurrent = () => typed === target.value;
  const wordings = (query) =>
    fetch(`features/?${new URLSearchParams({ q: typed, ...query })}`)
      .then((r) => r.json())
      .then(
        (r) => r.wordings ?? [],
        () => [],
      );
  const containing = await wordings({});
  if (isCurrent()) element("wordings").replaceChildren(...containing.map((wording) => new Option(wording)));
  await pause(TYPING_PAUSE_MILLISECONDS);
  const similar = isCurrent() && !containing.length ? await wordings({ similar: true }) : [];
  if (isCurrent()) showSimilar(similar);
}

// Keys

// The letter on the key where the layout is Latin; elsewhere, and for digits, the key's place.
function keyName({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  return /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase() ?? key;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || isComposing(event)) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape" && page.isShowing) moveTo(cursor);
    return;
  }
  const action = actionFor(keyName(event), event.target);
  if (!action) return;
  event.preventDefault();
  // A key held down would answer a whole word unread.
  if (!event.repeat || event.key.startsWith("Arrow")) action();
}

function actionFor(key, target) {
  if (key === "z" || key === "Backspace") return undo;
  if (!page.isShowing) return null;
  const choice = screen.answers.find(({ letter }, place) => key === letter || key === String(place + 1));
  if (choice) return () => answer(cursor, choice.value, true);
  if (key === "Enter" && isComplete() && !target.matches("a, button, summary")) return next;
  return {
    ArrowDown: () => moveTo(cursor + 1),
    ArrowUp: () => moveTo(cursor - 1),
    f: () => element("write-in-text").focus(),
  }[key];
}

document.addEventListener("keydown", onKey);
element("questions").addEventListener("click", ({ target }) => {
  const place = [...element("questions").children].indexOf(target.closest("li"));
  const button = target.closest("button");
  if (button) answer(place, button.value, false);
  else if (place >= 0) moveTo(place, false);
});
element("next").addEventListener("click", once(next));
element("unknown").addEventListener("click", once(skipUnknownWord));
element("undo").addEventListener("click", undo);
let isEndingWord = false; // the last key went to an input method, though the browser may still submit on it
element("write-in-text").addEventListener("keydown", (event) => (isEndingWord = isComposing(event)));
element("write-in").addEventListener("keyup", () => (isEndingWord = false));
element("write-in").addEventListener("pointerdown", () => (isEndingWord = false));
element("write-in").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!isEndingWord) addFeature(element("write-in-text").value);
});
// The browser takes a box behind the bottom bar to be in view, and would not scroll to it.
element("write-in-text").addEventListener("focus", () => element("write-in").scrollIntoView({ block: "nearest" }));
element("write-in-text").addEventListener("input", suggestFeatures);
page.advance();
