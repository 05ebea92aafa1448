// The verify page: one screen of questions at a time, with the next one fetched ahead.
import { Outbox, newToken, pause, poster } from "./outbox.js";

const POLL_MILLISECONDS = 5000;
const root = document.getElementById("verify");
const element = (id) => document.getElementById(id);
const post = poster(root.dataset.csrfCookie);
const outbox = new Outbox(root.dataset.rater, post, onSent);

let screen = null; // the one in view
let cursor = 0;
let ahead = []; // screens to come: the one fetched ahead, and any that undo stepped back from
let fetching = null;
let turn = 0; // counts changes of screen, so that a slow reply cannot replace a newer screen
let shownAt = 0;
const history = [];
const refused = new Set();

// Fetching

async function fetchScreen() {
  // A screen whose answers are still in the outbox looks unfinished to the site, and must not come back.
  const unsent = outbox.size ? history.slice(-outbox.size).map((step) => step.screen) : [];
  const have = [...new Set([screen, ...ahead, ...unsent])].filter(Boolean).map(({ lease }) => ["have", lease]);
  const reply = await post("next/", [...have, ["by_feature", root.dataset.byFeature], ["feature", root.dataset.feature]]);
  if (reply.screen) ahead.push({ ...reply.screen, fetchedAt: Date.now() });
  return reply.status;
}

function fetchAhead() {
  if (!ahead.length) fetching ??= fetchScreen().catch(() => null).finally(() => (fetching = null));
}

async function advance() {
  const myTurn = ++turn;
  // A lease that has run out may have gone to someone else by now.
  ahead = ahead.filter(({ fetchedAt, seconds }) => Date.now() - fetchedAt < seconds * 1000);
  if (!ahead.length) showStatus("loading");
  while (!ahead.length) {
    await fetching;
    await outbox.flush();
    if (myTurn !== turn || ahead.length) break;
    screen = null;
    fetching = fetchScreen().then(
      (status) => (showTrouble(null), status),
      (trouble) => (showTrouble(trouble.kind), "loading"),
    );
    const status = await fetching;
    fetching = null;
    if (myTurn !== turn || ahead.length) break;
    if (status === "reload") return location.reload();
    showStatus(status === "busy" ? "loading" : status);
    await pause(POLL_MILLISECONDS);
  }
  if (myTurn !== turn) return;
  // A screen fetched ahead was numbered before we knew whether this word would count.
  if (screen?.of) ahead[0].place = screen.place + (screen.isUnknown ? 0 : 1);
  show(ahead.shift());
}

// Showing

function showStatus(status) {
  element("screen").hidden = status !== null;
  for (const section of root.querySelectorAll("[data-status]")) section.hidden = section.dataset.status !== status;
  refresh();
}

function showTrouble(kind) {
  for (const notice of root.querySelectorAll("[data-trouble]")) {
    notice.hidden = notice.dataset.trouble === "refused" ? !refused.size : notice.dataset.trouble !== kind;
  }
}

function show(next, place = null) {
  screen = next;
  element("heading").textContent = screen.by_feature ? `… ${screen.heading}` : screen.heading;
  element("definition").textContent = screen.definition;
  element("place").textContent = `Word ${screen.place} of ${screen.of}`;
  element("place").hidden = !screen.of;
  element("write-in").hidden = screen.by_feature;
  element("write-in").reset();
  element("write-in-result").textContent = "";
  element("questions").replaceChildren(...screen.questions.map(rowFor));
  showStatus(null);
  scrollTo(0, 0);
  moveTo(place ?? firstUnanswered(0));
  fetchAhead();
}

function rowFor(question) {
  const row = element("question").content.firstElementChild.cloneNode(true);
  row.querySelector(".text").textContent = question.text;
  row.querySelector("code").textContent = question.label ?? "";
  row.querySelector(".note").textContent = [question.note, question.why].filter(Boolean).join(" · ");
  const parts = screen.by_feature ? [question.text, screen.heading] : [screen.heading, question.text];
  row.querySelector(".answers").setAttribute("aria-label", parts.join(" "));
  return row;
}

const isShowing = () => !element("screen").hidden;
const isComplete = () => isShowing() && screen.questions.every((question) => question.answer);

function refresh() {
  if (isShowing()) screen.questions.forEach((question, place) => refreshRow(element("questions").children[place], question, place));
  element("next").hidden = !isComplete();
  element("unknown").hidden = !isShowing() || screen.by_feature;
  element("undo").disabled = !history.length;
  element("saving").textContent = outbox.size ? `Saving ${outbox.size}…` : history.length && !refused.size ? "All saved" : "";
}

function refreshRow(row, question, place) {
  if (place === cursor) row.setAttribute("aria-current", "true");
  else row.removeAttribute("aria-current");
  for (const button of row.querySelectorAll("button")) button.setAttribute("aria-pressed", button.value === question.answer);
  const saved = question.answer ? "saved" : "unanswered";
  const state = refused.has(question.id) ? "not saved" : outbox.holds(question.id) ? "saving" : saved;
  row.querySelector(".state").setAttribute("aria-label", state);
}

function onSent(item, trouble) {
  if (trouble?.kind === "refused") refused.add(item.fields.question);
  showTrouble(trouble?.kind);
  refresh();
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

function send(question, answer, milliseconds = "") {
  question.answer = answer;
  outbox.add("answer/", { question: question.id, answer: answer ?? "undo", token: newToken(), milliseconds });
}

// The page never scrolls under a finger: a double tap would land on another question.
function answer(place, value, scroll) {
  const question = screen.questions[place];
  if (!question || question.answer === value) return;
  history.push({ screen, place, before: question.answer });
  send(question, value, Math.round(performance.now() - shownAt));
  moveTo(firstUnanswered(place), scroll);
}

function skipUnknownWord() {
  history.push({ screen, place: cursor, wasUnknown: true });
  screen.isUnknown = true;
  outbox.add("unknown/", { lease: screen.lease, unknown: true });
  advance();
}

function undo() {
  const step = history.pop();
  if (!step) return;
  step.screen.isUnknown = false;
  if (step.wasUnknown) outbox.add("unknown/", { lease: step.screen.lease, unknown: false });
  else send(step.screen.questions[step.place], step.before);
  if (isShowing() && step.screen === screen) return moveTo(step.place);
  turn++;
  if (isShowing()) ahead.unshift(screen);
  show(step.screen, step.place);
}

// Adding a feature

async function addFeature(event) {
  event.preventDefault();
  const [input, result, asked] = [element("write-in-text"), element("write-in-result"), screen];
  try {
    await outbox.flush();
    const { question, suggested } = await post("write-in/", { lease: asked.lease, text: input.value });
    if (question) {
      if (!asked.questions.some(({ id }) => id === question.id)) asked.questions.push({ ...question, why: "written in" });
      const place = asked.questions.findIndex(({ id }) => id === question.id);
      history.push({ screen: asked, place, before: asked.questions[place].answer });
      asked.questions[place].answer = "yes";
    }
    if (asked !== screen) return;
    element("questions").replaceChildren(...screen.questions.map(rowFor));
    result.textContent = question ? `Added “${question.text}”.` : `Thank you. A researcher will look at “${suggested}”.`;
    input.value = "";
    moveTo(firstUnanswered(0));
  } catch (trouble) {
    result.textContent = trouble.message || "This could not be saved. Check your connection, and press Add again.";
  }
}

async function suggestFeatures({ target }) {
  const typed = target.value;
  const reply = await fetch(`features/?${new URLSearchParams({ q: typed })}`).then((r) => r.json()).catch(() => null);
  if (reply && typed === target.value) element("wordings").replaceChildren(...reply.wordings.map((text) => new Option(text)));
}

// Keys

// The letter on the key where the layout is Latin; elsewhere, and for digits, the key's place.
function keyName({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  return /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase() ?? key;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape" && isShowing()) moveTo(cursor);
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
  if (!isShowing()) return null;
  const buttons = [...element("question").content.querySelectorAll("button")];
  const button = buttons.find(({ dataset }, place) => key === dataset.letter || key === String(place + 1));
  if (button) return () => answer(cursor, button.value, true);
  if (key === "Enter" && isComplete() && !target.matches("a, button, summary")) return advance;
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
// The second click of a double click would act on a word that nobody has seen yet.
const once = (action) => (event) => event.detail > 1 || action();
element("next").addEventListener("click", once(advance));
element("unknown").addEventListener("click", once(skipUnknownWord));
element("undo").addEventListener("click", undo);
element("write-in").addEventListener("submit", addFeature);
element("write-in-text").addEventListener("input", suggestFeatures);
addEventListener("beforeunload", (event) => outbox.size && event.preventDefault());
advance();
