// The listing page: blank lines that grow, and a draft that outlives a closed tab.
import { TaskPage, element, isComposing, once, settings, text } from "./task.js";

const page = new TaskPage({ render, start, onSent });
let focusedAt = 0;

function render() {
  element("sure").hidden = true;
  element("lines").replaceChildren();
  readDraft().forEach(addLine);
  while (lines().length < element("lines").dataset.first) addLine();
  grow();
}

function start() {
  (lines().find((line) => !line.value) ?? lines().at(-1)).focus({ preventScroll: true });
}

function onSent(item, failure) {
  if (failure?.kind === "refused") page.refusal = failure.message || text("listRefused");
}

// Lines

const lines = () => [...element("lines").querySelectorAll("input")];
const answerOf = ({ value, dataset }) => ({
  text: value,
  milliseconds: Number(dataset.milliseconds),
  pasted: dataset.pasted,
});

function addLine({ text: typed = "", milliseconds = 0, pasted = "" } = {}) {
  const row = element("line").content.firstElementChild.cloneNode(true);
  const line = row.querySelector("input");
  Object.assign(line.dataset, { milliseconds, pasted });
  line.value = typed;
  line.setAttribute("aria-label", text("line", { number: lines().length + 1 }));
  element("lines").append(row);
}

function grow() {
  if (lines().at(-1).value && lines().length < element("lines").dataset.most) addLine();
}

function countTime(line) {
  const now = performance.now();
  line.dataset.milliseconds = Math.round(Number(line.dataset.milliseconds) + now - focusedAt);
  focusedAt = now;
}

function onInput({ target, inputType }) {
  if (/^insertFrom(Paste|Drop)/.test(inputType)) target.dataset.pasted = "true";
  countTime(target);
  element("sure").hidden = true;
  grow();
  writeDraft();
}

// A box of one line would run a pasted list together.
function onPaste(event) {
  const [first, ...rest] = event.clipboardData
    .getData("text")
    .split(/[\r\n]+/)
    .filter((text) => text.trim());
  if (!rest.length) return;
  event.preventDefault();
  let line = event.target;
  for (const text of [first, ...rest]) {
    line.setRangeText(text.slice(0, line.maxLength - line.value.length), line.selectionStart, line.selectionEnd, "end");
    onInput({ target: line, inputType: "insertFromPaste" });
    line = lines()
      .slice(lines().indexOf(line))
      .find((other) => !other.value);
    if (!line) return;
    line.focus();
  }
}

function onKey(event) {
  if (isComposing(event)) return;
  const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return event.repeat || handIn();
  const next = lines()[lines().indexOf(event.target) + step];
  (next ?? (step > 0 ? element("next") : event.target)).focus();
}

// Drafts: what was typed outlives a closed tab.

const draftKey = () => `draft:${settings.rater}:${page.screen.assignment}`;
const writeDraft = () => withStorage((storage) => storage.setItem(draftKey(), JSON.stringify(lines().map(answerOf))));
const readDraft = () => withStorage((storage) => JSON.parse(storage.getItem(draftKey()))) ?? [];

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // storage is off or full
  }
}

// Handing in

const typed = () =>
  lines()
    .map(answerOf)
    .filter(({ text }) => text.trim());

function leaveWord() {
  withStorage((storage) => storage.removeItem(draftKey()));
  page.advance();
}

function handIn() {
  if (!page.isShowing) return;
  if (!typed().length && element("sure").hidden) return void (element("sure").hidden = false);
  const { assignment, design } = page.screen;
  page.send(page.screen, "answer/", [...Object.entries({ assignment, design }), ...typed().flatMap(Object.entries)]);
  leaveWord();
}

function skipUnknownWord() {
  if (!page.isShowing || (typed().length && !confirm(element("unknown").dataset.question))) return;
  page.setUnknown(page.screen, true);
  leaveWord();
}

element("next").addEventListener("click", once(handIn));
element("unknown").addEventListener("click", once(skipUnknownWord));
element("lines").addEventListener("focusin", () => (focusedAt = performance.now()));
element("lines").addEventListener("input", onInput);
element("lines").addEventListener("paste", onPaste);
element("lines").addEventListener("keydown", onKey);
page.advance();
