// Counts how one list was written, and says when it needs a reminder. The listing page, the jsPsych experiment and the
// Qualtrics survey all use it. No key is ever recorded.
//
// Phones, input methods, dictation and screen readers may send no key at all, so a line is not judged by its keys. It is
// the person's own after any sign of a person on it: a key or a touch, a composition, or text that took time to come.

const GESTURE_MILLISECONDS = 1000; // a key or a touch this recent is what moved the focus
const SPEAKING_MILLISECONDS = 400; // the least time from reaching a line to having said something
const MILLISECONDS_A_CHARACTER = 40; // nobody speaks faster
const AWAY_MILLISECONDS = 3000; // a glance at a notification is no absence
const SCREEN_LOCK_MILLISECONDS = 14000; // a phone that is left alone may lock itself after 15 seconds

// Each line's `data-origin`, which a draft keeps. A line with text and neither was filled in by a program.
const OWN = "own";
const ELSEWHERE = "elsewhere";

export class TypingWatch {
  #listening = new AbortController();
  #startedAt = performance.now();
  #gestureAt = -Infinity;
  #focusedAt = this.#startedAt;
  #writtenAt = this.#startedAt;
  #hiddenAt = null;
  #hasLeftWindow = false;
  #lineCutFrom = "";

  // `lines()` gives the boxes. `earlier` holds the counts from before a reload.
  constructor(lines, earlier = {}) {
    this.lines = lines;
    this.milliseconds = earlier.milliseconds ?? 0;
    this.tabLeaves = earlier.tabLeaves ?? 0;
    const on = (target, name, action) =>
      target.addEventListener(name, action.bind(this), { capture: true, signal: this.#listening.signal });
    const onLine = (name, action) => on(document, name, (event) => lines().includes(event.target) && action(event));
    for (const name of ["keydown", "pointerdown", "click"]) on(document, name, this.#onGesture);
    onLine("focusin", (event) => this.#onFocus(event));
    onLine("input", (event) => this.#onInput(event));
    onLine("paste", (event) => this.#onPaste(event));
    onLine("cut", ({ target }) => (this.#lineCutFrom = target.value));
    on(document, "visibilitychange", this.#onVisibility);
    on(window, "blur", (event) => (this.#hasLeftWindow ||= event.target === window));
  }

  stop() {
    this.#listening.abort();
  }

  counts() {
    const untyped = this.lines().filter((line) => line.value.trim() && line.dataset.origin !== OWN);
    const milliseconds = Math.round(this.milliseconds + (this.#hiddenAt ?? performance.now()) - this.#startedAt);
    return { milliseconds, untypedAnswers: untyped.length, tabLeaves: this.tabLeaves };
  }

  markOwn(line) {
    line.dataset.origin ||= OWN;
  }

  markElsewhere(line) {
    line.dataset.origin = ELSEWHERE;
  }

  #onGesture({ isTrusted, target }) {
    if (!isTrusted) return;
    this.#gestureAt = performance.now();
    if (this.lines().includes(target)) this.markOwn(target);
  }

  #onFocus({ target }) {
    this.#focusedAt = performance.now();
    if (this.#focusedAt - this.#gestureAt < GESTURE_MILLISECONDS) this.markOwn(target);
  }

  #onInput({ target, isComposing, inputType }) {
    this.#writtenAt = performance.now();
    const tookTime = target === document.activeElement && this.#writtenAt - this.#focusedAt >= SPEAKING_MILLISECONDS;
    if (inputType === "insertFromDrop" && this.#hasLeftWindow) this.markElsewhere(target);
    else if (!target.value && target.dataset.origin) target.dataset.origin = OWN;
    else if (isComposing || tookTime) this.markOwn(target);
  }

  // Some dictation programs paste what was said, and people move their own lines about. Neither leaves the window.
  #onPaste({ target, clipboardData }) {
    const text = clipboardData.getData("text").trim();
    const isTooQuick = performance.now() - this.#writtenAt < text.length * MILLISECONDS_A_CHARACTER;
    const isOwnText = [this.#lineCutFrom, ...this.lines().map((line) => line.value)].some((own) => own.includes(text));
    if (!isOwnText && (this.#hasLeftWindow || isTooQuick || /[\r\n]/.test(text))) this.markElsewhere(target);
    else this.markOwn(target);
  }

  #onVisibility() {
    const now = performance.now();
    if (document.hidden) return void (this.#hiddenAt ??= now);
    if (this.#hiddenAt === null) return;
    const idle = this.#hiddenAt - Math.max(this.#gestureAt, this.#writtenAt);
    const mayHaveLocked = matchMedia("(hover: none)").matches && idle >= SCREEN_LOCK_MILLISECONDS;
    if (now - this.#hiddenAt >= AWAY_MILLISECONDS && !mayHaveLocked) this.tabLeaves++;
    this.#startedAt += now - this.#hiddenAt;
    this.#hiddenAt = null;
  }
}

// In these scripts, a whole phrase may have no space in it.
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;

// Returns the name of the reminder that a list needs, if any. Someone who dictates may put it all on one line.
export function reminderFor(texts, fewestPhrases) {
  const phrases = texts.flatMap((text) => text.split(/[,;，、،]/)).filter((phrase) => phrase.trim());
  if (!fewestPhrases || !phrases.length) return null;
  if (phrases.length < fewestPhrases) return "tooFew";
  const bare = phrases.filter((phrase) => !/\s/.test(phrase.trim()) && !UNSPACED.test(phrase));
  return bare.length * 2 > phrases.length ? "bareWords" : null;
}
