// The listing page: one word's lines at a time, a reminder for a short list, and a draft that outlives a closed tab.
import { FeatureLines } from "./listing.lines.js";
import { reminderFor } from "./listing.typing.js";
import { TaskPage, element, once, settings, text } from "./task.js";

const page = new TaskPage({ render, start: () => lines.focus(), onSent });
const rules = JSON.parse(element("rules").textContent);
let lines;
let wasReminded = false;

function render({ hint, starters }) {
  lines?.watch.stop();
  const draft = readDraft();
  lines = new FeatureLines({
    limits: rules.lines,
    label: (number) => text("line", { number }),
    draft,
    onChange,
    onEnd: handIn,
    onLeave: () => element("next").focus(),
  });
  wasReminded = draft.wasReminded;
  lines.list.setAttribute("aria-labelledby", "heading");
  element("lines").replaceChildren(lines.list);
  element("hint").textContent = hint;
  element("hint").hidden = !hint;
  element("starter-buttons").replaceChildren(...lines.starterButtons(starters));
  element("starters").hidden = !starters.length;
  hideNotices();
}

function onSent(item, failure) {
  if (failure?.kind === "refused") page.refusal = failure.message || text("listRefused");
}

function onChange() {
  hideNotices();
  writeDraft();
}

function hideNotices() {
  element("sure").hidden = element("reminder").hidden = true;
}

// Drafts: what was typed outlives a closed tab.

const draftKey = () => `draft:${settings.rater}:${page.screen.assignment}`;

function writeDraft() {
  withStorage((storage) => storage.setItem(draftKey(), JSON.stringify({ ...lines.draft(), wasReminded })));
}

function readDraft() {
  return withStorage((storage) => JSON.parse(storage.getItem(draftKey()))) ?? {};
}

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // storage is off or full
  }
}

// Handing in

function leaveWord() {
  withStorage((storage) => storage.removeItem(draftKey()));
  page.advance();
}

function remind(name) {
  wasReminded = true;
  element("reminder").textContent = text(name, { number: rules.fewestPhrases });
  element("reminder").hidden = false;
  writeDraft();
}

function countFields() {
  const { milliseconds, untypedAnswers, tabLeaves } = lines.watch.counts();
  const typing = rules.countsTyping && { untyped_answers: untypedAnswers, tab_leaves: tabLeaves };
  return { list_milliseconds: milliseconds, ...typing };
}

function handIn() {
  if (!page.isShowing) return;
  const answers = lines.answers();
  if (!answers.length && element("sure").hidden) return void (element("sure").hidden = false);
  const texts = answers.map((answer) => answer.text);
  const reminder = !wasReminded && reminderFor(texts, rules.fewestPhrases);
  if (reminder) return remind(reminder);
  const { assignment, design } = page.screen;
  const ofList = Object.entries({ assignment, design, ...countFields() });
  page.send(page.screen, "answer/", [...ofList, ...answers.flatMap(({ row, ...answer }) => Object.entries(answer))]);
  leaveWord();
}

function skipUnknownWord() {
  if (!page.isShowing || (lines.answers().length && !confirm(element("unknown").dataset.question))) return;
  page.setUnknown(page.screen, true);
  leaveWord();
}

element("next").addEventListener("click", once(handIn));
element("unknown").addEventListener("click", once(skipUnknownWord));
page.advance();
