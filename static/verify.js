// The verify page: one screen of questions at a time, with the next one fetched ahead.
import { Outbox, newToken, pause, poster } from "./outbox.js";
import { isComposing, loadPicture, text } from "./participant.js";

const POLL_MILLISECONDS = 5000;
const TYPING_PAUSE_MILLISECONDS = 400;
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
let hasSent = false;
const history = [];
const refused = new Set(); // questions
let refusal = "";
let latestDesign = 0; // the id of the newest version that the site has named
let latestTexts = Number(root.dataset.texts);

// Fetching

async function fetchScreen() {
  // A screen whose answers are still in the outbox looks unfinished to the site, and must not come back.
  const unsent = outbox.size ? history.slice(-outbox.size).map((step) => step.screen) : [];
  const have = [...new Set([screen, ...ahead, ...unsent])].filter(Boolean).map(({ lease }) => ["have", lease]);
  const reply = await post("next/", [
    ...have,
    ["by_feature", root.dataset.byFeature],
    ["feature", root.dataset.feature],
  ]);
  if (reply.screen) {
    latestDesign = reply.screen.design;
    latestTexts = reply.screen.texts;
    const fetchedAt = Date.now();
    // No question is shown, or timed, before its picture is there.
    const pictured = [reply.screen, ...reply.screen.questions].filter(({ picture }) => picture);
    await Promise.all(pictured.map(async (each) => (each.image = await loadPicture(each.picture))));
    ahead.push({ ...reply.screen, fetchedAt, added: [] });
  }
  return reply.status;
}

function fetchAhead() {
  if (!ahead.length)
    fetching ??= fetchScreen()
      .catch(() => null)
      .finally(() => (fetching = null));
}

async function advance() {
  const myTurn = ++turn;
  // A lease that has run out may have gone to someone else by now.
  ahead = ahead.filter(({ fetchedAt, seconds }) => Date.now() - fetchedAt < seconds * 1000);
  // One from before a change of design is fetched again, under the new one.
  ahead = ahead.filter(({ design }) => design >= latestDesign);
  if (!ahead.length) showStatus("loading");
  while (!ahead.length) {
    await fetching;
    await outbox.flush();
    if (myTurn !== turn || ahead.length) break;
    screen = null;
    fetching = fetchScreen().then(
      (status) => (showFailure(null), status),
      (failure) => (showFailure(failure.kind), "loading"),
    );
    const status = await fetching;
    fetching = null;
    if (myTurn !== turn || ahead.length) break;
    if (status === "reload") return location.reload();
    showStatus(status === "busy" ? "loading" : status);
    await pause(POLL_MILLISECONDS);
  }
  if (myTurn !== turn) return;
  if (latestTexts !== Number(root.dataset.texts)) return reloadOnceSaved();
  // A screen fetched ahead was numbered before we knew whether this word would count.
  if (screen?.of) ahead[0].place = screen.place + (screen.isUnknown ? 0 : 1);
  show(ahead.shift());
}

// The page's own strings came with it, so a change of language needs the page again.
async function reloadOnceSaved() {
  showStatus("loading");
  await outbox.flush();
  location.reload();
}

// Showing

function showStatus(status) {
  element("screen").hidden = status !== null;
  for (const section of root.querySelectorAll("[data-status]")) section.hidden = section.dataset.status !== status;
  refresh();
}

function showFailure(kind) {
  element("refusal").textContent = refusal;
  for (const notice of root.querySelectorAll("[data-failure]")) {
    notice.hidden = notice.dataset.failure === "refused" ? !refusal : notice.dataset.failure !== kind;
  }
}

function show(next, place = null) {
  screen = next;
  element("heading").textContent =
    screen.by_feature && !screen.whole_statements ? `… ${screen.heading}` : screen.heading;
  element("picture").replaceChildren(screen.image ?? "");
  element("definition").textContent = screen.definition;
  element("place").textContent = text(root.dataset.stimulus === "picture" ? "picturePlace" : "place", {
    place: screen.place,
    total: screen.of,
  });
  element("place").hidden = !screen.of;
  element("write-in").hidden = screen.by_feature;
  element("write-in").reset();
  showSimilar([]);
  showInstructions();
  element("questions").replaceChildren(...screen.questions.map(rowFor));
  showStatus(null);
  scrollTo(0, 0);
  moveTo(place ?? firstUnanswered(0));
  fetchAhead();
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

const isShowing = () => !element("screen").hidden;
const isComplete = () => isShowing() && screen.questions.every((question) => question.answer);

function refresh() {
  if (isShowing())
    screen.questions.forEach((question, place) => refreshRow(element("questions").children[place], question, place));
  if (isShowing()) showAdded();
  element("next").hidden = !isComplete();
  element("unknown").hidden = !isShowing() || screen.by_feature;
  element("undo").disabled = !history.length;
  element("saving").textContent = outbox.size
    ? text("savingCount", { count: outbox.size })
    : hasSent && !refusal
      ? text("allSaved")
      : "";
}

function refreshRow(row, question, place) {
  if (place === cursor) row.setAttribute("aria-current", "true");
  else row.removeAttribute("aria-current");
  for (const button of row.querySelectorAll("button"))
    button.setAttribute("aria-pressed", button.value === question.answer);
  const saved = question.answer ? "saved" : "unanswered";
  const state = refused.has(question.id)
    ? "notSaved"
    : outbox.waiting.some((fields) => fields.question === question.id)
      ? "saving"
      : saved;
  row.querySelector(".state").setAttribute("aria-label", text(state));
  row.querySelector(".state").dataset.state = state;
}

function onSent({ path, fields }, failure, reply) {
  hasSent = true;
  latestDesign = reply?.design ?? latestDesign;
  if (path === "write-in/") onFeatureSent(fields, failure, reply);
  else if (failure?.kind === "refused") {
    refused.add(fields.question);
    refusal = text("answerRefused");
  }
  showFailure(failure?.kind);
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

function send({ design }, question, answer, milliseconds = "") {
  question.answer = answer;
  outbox.add("answer/", { question: question.id, answer: answer ?? "undo", token: newToken(), design, milliseconds });
}

// The page never scrolls under a finger: a double tap would land on another question.
function answer(place, value, scroll) {
  const question = screen.questions[place];
  if (!question || question.answer === value) return;
  history.push({ screen, place, before: question.answer });
  send(screen, question, value, Math.round(performance.now() - shownAt));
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
  else if (step.addition) removeFeature(step.screen, step.addition);
  else {
    // An answer from before a change of scale cannot be given again under this one.
    const isOnScale = step.screen.answers.some(({ value }) => value === step.before);
    send(step.screen, step.screen.questions[step.place], isOnScale ? step.before : null);
  }
  if (isShowing() && step.screen === screen) return moveTo(step.place);
  turn++;
  if (isShowing()) ahead.unshift(screen);
  show(step.screen, step.place);
}

// Adding a feature

function addFeature(typed) {
  const feature = typed.trim().replace(/\s+/g, " ");
  if (feature && !screen.added.some((addition) => addition.fields.text === feature && !addition.isRefused)) {
    const fields = { lease: screen.lease, text: feature, token: newToken(), design: screen.design };
    const addition = { fields, result: text("savingFeature", { feature }) };
    screen.added.push(addition);
    history.push({ screen, place: cursor, addition });
    outbox.add("write-in/", fields);
  }
  element("write-in").reset();
  showSimilar([]);
  moveTo(firstUnanswered(0), false);
}

function removeFeature(from, addition) {
  from.added = from.added.filter((other) => other !== addition);
  if (addition.question) addition.question.answer = addition.before;
  outbox.add("write-in/", { ...addition.fields, undo: true });
}

function onFeatureSent(fields, failure, reply) {
  const step = history.find(({ addition }) => addition?.fields === fields);
  if (failure?.kind === "refused") {
    const result = `${text("featureRefused", { feature: fields.text })} ${failure.message}`;
    // Beside the box if its word is still in view, and else where it cannot be missed.
    if (step) Object.assign(step.addition, { result, isRefused: true });
    if (step?.screen !== screen && !fields.undo) refusal = result;
  } else if (step && reply?.question) {
    const question = step.screen.questions.find(({ id }) => id === reply.question.id);
    Object.assign(step.addition, {
      result: text("featureAdded", { feature: reply.question.text }),
      question,
      before: question?.answer,
    });
    // Unless they have answered it themselves in the meantime.
    if (question && !outbox.waiting.some((later) => later.question === question.id)) question.answer = "yes";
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
  const choice = screen.answers.find(({ letter }, place) => key === letter || key === String(place + 1));
  if (choice) return () => answer(cursor, choice.value, true);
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
addEventListener("beforeunload", (event) => outbox.size && event.preventDefault());
advance();
