// The listing page: one word at a time, with blank lines that grow, and the next word fetched ahead.
import { Outbox, pause, poster } from "./outbox.js";
import { isComposing, loadPicture, text } from "./participant.js";

const POLL_MILLISECONDS = 5000;
const root = document.getElementById("listing");
const element = (id) => document.getElementById(id);
const post = poster(root.dataset.csrfCookie);
const outbox = new Outbox(`list:${root.dataset.rater}`, post, onSent);

let screen = null; // the word in view
let ahead = null; // the one fetched ahead
let fetching = null;
let unsent = []; // the leases that were handed in since the outbox was last empty
let focusedAt = 0;
let hasHandedIn = false;
let wasRefused = false;

// Fetching

async function fetchWord() {
  // A word whose list is still in the outbox looks unfinished to the site, and must not come back.
  const have = [screen?.lease, ...unsent].filter(Boolean).map((lease) => ["have", lease]);
  const reply = await post("next/", have);
  const fetchedAt = Date.now();
  if (reply.screen)
    ahead = { ...reply.screen, fetchedAt, image: reply.screen.picture && (await loadPicture(reply.screen.picture)) };
  return reply.status;
}

async function advance(place) {
  screen = null;
  if (!ahead) showStatus("loading");
  if (!ahead) await fetching;
  // A lease that has run out may have gone to someone else, and a new design comes with new instructions.
  if (ahead && Date.now() - ahead.fetchedAt > ahead.seconds * 1000) ahead = null;
  while (!ahead || ahead.design !== Number(root.dataset.design)) {
    showStatus("loading");
    await outbox.flush();
    if (ahead) return location.reload();
    const status = await fetchWord().then(
      (status) => (showFailure(null), status),
      (failure) => (showFailure(failure.kind), "loading"),
    );
    if (status === "reload") return location.reload();
    if (ahead) continue;
    showStatus(status === "busy" ? "loading" : status);
    await pause(POLL_MILLISECONDS);
  }
  [screen, ahead] = [{ ...ahead, place: place ?? ahead.place }, null];
  show();
  fetching = fetchWord().catch(() => null);
}

// Showing

function showStatus(status) {
  element("screen").hidden = status !== null;
  for (const section of root.querySelectorAll("[data-status]")) section.hidden = section.dataset.status !== status;
}

function showFailure(kind) {
  for (const notice of root.querySelectorAll("[data-failure]")) {
    notice.hidden = notice.dataset.failure === "refused" ? !wasRefused : notice.dataset.failure !== kind;
  }
}

function showSaving() {
  element("saving").textContent = outbox.size
    ? text("savingCount", { count: outbox.size })
    : hasHandedIn && !wasRefused
      ? text("allSaved")
      : "";
}

function onSent(item, failure) {
  wasRefused ||= failure?.kind === "refused";
  if (failure?.kind === "refused") element("refusal").textContent = failure.message || text("listRefused");
  if (!outbox.size) unsent = [];
  showFailure(failure?.kind);
  showSaving();
}

function show() {
  element("heading").textContent = screen.heading;
  element("picture").replaceChildren(screen.image ?? "");
  element("hint").textContent = screen.hint;
  element("place").textContent = text(root.dataset.stimulus === "picture" ? "picturePlace" : "place", {
    place: screen.place,
    total: screen.of,
  });
  element("place").hidden = !screen.of;
  element("sure").hidden = true;
  element("lines").replaceChildren();
  readDraft().forEach(addLine);
  while (lines().length < root.dataset.firstLines) addLine();
  grow();
  showStatus(null);
  scrollTo(0, 0);
  (lines().find((line) => !line.value) ?? lines().at(-1)).focus({ preventScroll: true });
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
  if (lines().at(-1).value && lines().length < root.dataset.mostLines) addLine();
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

const draftKey = () => `draft:${root.dataset.rater}:${screen.lease}`;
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

function send(path, fields, nextPlace) {
  unsent.push(screen.lease);
  outbox.add(path, [["lease", screen.lease], ["design", screen.design], ...fields]);
  withStorage((storage) => storage.removeItem(draftKey()));
  hasHandedIn = true;
  showSaving();
  advance(screen.of && nextPlace);
}

const typed = () =>
  lines()
    .map(answerOf)
    .filter(({ text }) => text.trim());

function handIn() {
  if (!screen) return;
  if (!typed().length && element("sure").hidden) element("sure").hidden = false;
  else send("hand-in/", typed().flatMap(Object.entries), screen.place + 1);
}

function skipUnknownWord() {
  if (screen && (!typed().length || confirm(element("unknown").dataset.question))) send("unknown/", [], screen.place);
}

// The second click of a double click would act on a word that nobody has seen yet.
const once = (action) => (event) => event.detail > 1 || action();
element("next").addEventListener("click", once(handIn));
element("unknown").addEventListener("click", once(skipUnknownWord));
element("lines").addEventListener("focusin", () => (focusedAt = performance.now()));
element("lines").addEventListener("input", onInput);
element("lines").addEventListener("paste", onPaste);
element("lines").addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => outbox.size && event.preventDefault());
advance();
