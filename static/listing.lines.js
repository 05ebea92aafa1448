// The lines of one list, which grow, and the starters above them. The listing page and the jsPsych experiment use it.
import { TypingWatch } from "./listing.typing.js";

export class FeatureLines {
  list = Object.assign(document.createElement("ol"), { className: "lines" });
  #inputs = [];
  #current = null;
  #timedAt = performance.now();

  // `limits` has the `first` and the `most` lines, and their `length`. `label(number)` names a line. `onChange` is called
  // after each edit, and `onEnd` for Ctrl+Enter. `onLeave` is called when Enter goes past the last line.
  constructor({ limits, label, draft = {}, onChange, onEnd, onLeave }) {
    Object.assign(this, { limits, label, onChange, onEnd, onLeave });
    this.watch = new TypingWatch(() => this.#inputs, draft);
    draft.lines?.forEach((line) => this.#add(line));
    while (this.#inputs.length < limits.first) this.#add();
    this.#grow();
    this.list.addEventListener("focusin", ({ target }) => {
      this.#current = target;
      this.#timedAt = performance.now();
    });
    this.list.addEventListener("input", ({ target, inputType }) => this.#edited(target, inputType));
    this.list.addEventListener("paste", (event) => this.#onPaste(event));
    this.list.addEventListener("keydown", (event) => this.#onKey(event));
  }

  focus() {
    (this.#inputs.find((line) => !line.value) ?? this.#inputs.at(-1)).focus({ preventScroll: true });
  }

  // A line that holds only the starter that a button put there is no answer.
  answers() {
    return this.#inputs
      .map(({ value, dataset }, index) => ({
        row: index + 1,
        text: value.trim() === dataset.starter ? "" : value,
        milliseconds: Number(dataset.milliseconds),
        pasted: Boolean(dataset.pasted),
      }))
      .filter(({ text }) => text.trim());
  }

  draft() {
    return { ...this.watch.counts(), lines: this.#inputs.map(({ value, dataset }) => ({ text: value, ...dataset })) };
  }

  starterButtons(starters) {
    return starters.map((starter) => {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: `${starter} …` });
      Object.assign(button, { className: "small", dir: "auto", translate: false });
      // The line keeps the focus, so that a phone's keyboard stays open.
      button.addEventListener("mousedown", (event) => event.preventDefault());
      button.addEventListener("click", () => this.#begin(starter));
      return button;
    });
  }

  #begin(starter) {
    const isBlank = (line) => line && [line.dataset.starter, ""].includes(line.value.trim());
    const line = [this.#current, ...this.#inputs].find(isBlank);
    if (!line) return;
    line.value = `${starter} `;
    line.dataset.starter = starter;
    this.watch.markOwn(line);
    line.focus();
    this.#edited(line);
  }

  #add({ text = "", ...data } = {}) {
    const line = Object.assign(document.createElement("input"), { type: "text", dir: "auto", value: text });
    const plain = { autocomplete: "off", autocorrect: "off", autocapitalize: "none", spellcheck: "false" };
    const named = { "aria-label": this.label(this.#inputs.length + 1), enterkeyhint: "next" };
    for (const [name, value] of Object.entries({ ...plain, ...named })) line.setAttribute(name, value);
    line.maxLength = this.limits.length;
    Object.assign(line.dataset, { milliseconds: 0, ...data });
    this.list.appendChild(document.createElement("li")).append(line);
    this.#inputs.push(line);
  }

  #grow() {
    if (this.#inputs.at(-1).value && this.#inputs.length < this.limits.most) this.#add();
  }

  #edited(line, inputType = "") {
    if (/^insertFrom(Paste|Drop)/.test(inputType)) line.dataset.pasted = "true";
    const now = performance.now();
    line.dataset.milliseconds = Math.round(Number(line.dataset.milliseconds) + now - this.#timedAt);
    this.#timedAt = now;
    this.#grow();
    this.onChange?.();
  }

  // A box of one line would run a pasted list together.
  #onPaste(event) {
    const pasted = event.clipboardData.getData("text").split(/[\r\n]+/);
    const texts = pasted.filter((text) => text.trim());
    if (texts.length < 2) return;
    event.preventDefault();
    let line = event.target;
    for (const text of texts) {
      const fitting = text.slice(0, line.maxLength - line.value.length);
      line.setRangeText(fitting, line.selectionStart, line.selectionEnd, "end");
      this.watch.markElsewhere(line);
      this.#edited(line, "insertFromPaste");
      line = this.#inputs.slice(this.#inputs.indexOf(line)).find((other) => !other.value);
      if (!line) return;
      line.focus();
    }
  }

  #onKey(event) {
    // The Enter that ends a word in an input method is not ours. Safari reports it only by its key code.
    if (event.isComposing || event.keyCode === 229) return;
    const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return event.repeat || this.onEnd();
    const next = this.#inputs[this.#inputs.indexOf(event.target) + step];
    if (next) next.focus();
    else if (step > 0) this.onLeave?.();
  }
}
