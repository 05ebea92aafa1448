// What participants see. Each screen draws itself into `main` and gives a promise of its response.
// The study's texts only ever become text nodes, never markup.

const TEXTS = STUDY.texts;
const STIMULUS = { translate: "no", dir: "auto" };
const FIRST_LINES = 5;

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

const fill = (text, values) => text.replace(/%\((\w+)\)s/g, (_, name) => values[name]);
const heading = (text, attributes = {}) => element("h1", { tabindex: -1, ...attributes }, text);
const prose = (text) => text && element("p", { class: "prose", dir: "auto" }, text);
// The second half of a double click would land on the next screen's button.
const singleClick = (action) => (event) => (event.detail > 1 ? event.preventDefault() : action?.());
const button = (text, action, kind = "") =>
  element("button", { type: "button", class: kind, onclick: singleClick(action) }, text);
const actions = (...buttons) => element("div", { class: "actions" }, ...buttons);
const submit = (text) => element("button", { class: "primary", onclick: singleClick() }, text);
const bullets = (texts) =>
  element(
    "ul",
    STIMULUS,
    texts.map((text) => element("li", {}, text)),
  );

function show(main, ...parts) {
  main.replaceChildren(...parts.flat().filter(Boolean));
  main.querySelector("h1").focus({ preventScroll: true });
  main.scrollIntoView();
}

function form(onSubmit, ...parts) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(new FormData(event.target));
  };
  return element("form", { onsubmit }, ...parts);
}

function textField(label, attributes) {
  const input = element("input", { type: "text", dir: "auto", autocomplete: "off", ...attributes });
  return element("label", { class: "field" }, element("span", { dir: "auto" }, label), input);
}

function choiceRow(name, legend, choices, note = "", required = true) {
  const option = ({ value, label }) =>
    element("label", {}, element("input", { type: "radio", name, value, required }), element("span", {}, label));
  const text = element("legend", STIMULUS, legend, note && element("small", {}, note));
  return element("fieldset", {}, text, element("div", { class: "choices" }, choices.map(option)));
}

// With `idPattern`, it asks for the ID that the link did not bring.
function consentScreen(main, idPattern) {
  return new Promise((resolve) => {
    const agree = element(
      "label",
      { class: "tick" },
      element("input", { type: "checkbox", required: true }),
      TEXTS.agree,
    );
    const buttons = actions(
      submit(TEXTS.continue),
      button(TEXTS.decline, () => resolve({ agreed: false })),
    );
    const text = element("div", { class: "card" }, prose(STUDY.consent));
    const id =
      idPattern &&
      textField(TEXTS.yourId, {
        name: "id",
        required: true,
        pattern: String.raw`\s*${idPattern}\s*`,
        title: TEXTS.notAnId,
      });
    show(
      main,
      heading(TEXTS.consent),
      text,
      form((data) => resolve({ agreed: true, id: data.get("id") }), id, agree, buttons),
    );
  });
}

function backgroundScreen(main) {
  const field = (question, index) => {
    const choices = question.choices.map((label) => ({ value: label, label }));
    const [name, required, note] = [`reply${index}`, !question.isOptional, question.isOptional ? TEXTS.optional : ""];
    if (choices.length) return choiceRow(name, question.text, choices, note, required);
    const number = { inputmode: "decimal", pattern: String.raw`\s*-?\d{1,9}([.,]\d+)?\s*`, title: TEXTS.writeNumber };
    return textField(`${question.text} ${note}`, { name, required, maxlength: 500, ...(question.isNumber && number) });
  };
  return new Promise((resolve) => {
    const send = (data) => resolve({ background: STUDY.background.map((_, index) => data.get(`reply${index}`) ?? "") });
    show(main, heading(TEXTS.consent), form(send, STUDY.background.map(field), actions(submit(TEXTS.continue))));
  });
}

function attentionScreen(main, check) {
  const choices = check.options.map((label, index) => ({ value: index + 1, label }));
  return new Promise((resolve) => {
    const send = (data) => resolve({ choice: data.get("choice") });
    show(
      main,
      heading(TEXTS.attention),
      form(send, choiceRow("choice", check.wording, choices), actions(submit(TEXTS.continue))),
    );
  });
}

function instructions() {
  const example = ({ word, features }) =>
    element("div", { class: "card" }, element("p", {}, fill(TEXTS.example, { word })), bullets(features));
  return [prose(STUDY.instructions), element("div", { class: "columns" }, STUDY.examples.map(example))];
}

function goOn(main, title, ...parts) {
  return new Promise((resolve) =>
    show(
      main,
      heading(title),
      ...parts,
      form(() => resolve({}), actions(submit(TEXTS.start))),
    ),
  );
}

async function practiceScreen(main) {
  if (!STUDY.practice.length) return goOn(main, TEXTS.whatToDo, instructions());
  return STUDY.answers.length ? practiseVerifying(main) : practiseListing(main, STUDY.practice[0]);
}

async function practiseVerifying(main) {
  const rows = STUDY.practice.map((item, index) => choiceRow(`item${index}`, item.statement, STUDY.answers));
  const given = await new Promise((resolve) =>
    show(main, heading(TEXTS.practice), instructions(), form(resolve, rows, actions(submit(TEXTS.checkAnswers)))),
  );
  const result = (item, index) => {
    const isRight = item.accepted.includes(given.get(`item${index}`));
    const badge = element("span", { class: isRight ? "badge" : "badge warning" }, isRight ? TEXTS.right : TEXTS.wrong);
    return element("li", {}, badge, " ", element("strong", STIMULUS, item.statement), prose(item.feedback));
  };
  return goOn(main, TEXTS.practiceResult, element("ul", { class: "card feedback" }, STUDY.practice.map(result)));
}

async function practiseListing(main, { word, features }) {
  const lines = featureLines();
  lines.list.querySelector("input").required = true;
  const title = element("h2", {}, fill(TEXTS.tryIt, { word }));
  await new Promise((resolve) =>
    show(
      main,
      heading(TEXTS.whatToDo),
      instructions(),
      form(resolve, title, lines.list, actions(submit(TEXTS.continue))),
    ),
  );
  const card = (text, items) => element("div", { class: "card" }, element("p", {}, text), bullets(items));
  const own = card(
    fill(TEXTS.youWrote, { word }),
    lines.replies().map((reply) => reply.text),
  );
  const cards = element("div", { class: "columns" }, own, card(TEXTS.othersWrite, features));
  return goOn(main, TEXTS.listingResult, prose(TEXTS.noWrongAnswers), cards);
}

// An answer's time runs from the answer before it.
function stopwatch() {
  let last = performance.now();
  return () => {
    const before = last;
    last = performance.now();
    return Math.round(last - before);
  };
}

function featureLines() {
  const list = element("ol", { class: "lines" });
  const lap = stopwatch();
  const lines = [];
  // A box of one line would run a pasted list together.
  const paste = (event, index) => {
    lines[index].pasted = true;
    const texts = event.clipboardData
      .getData("text")
      .split(/[\r\n]+/)
      .filter((text) => text.trim());
    if (texts.length < 2) return;
    event.preventDefault();
    let line = lines[index];
    for (const text of texts) {
      const { input } = line;
      input.setRangeText(
        text.slice(0, input.maxLength - input.value.length),
        input.selectionStart,
        input.selectionEnd,
        "end",
      );
      line.pasted = true;
      input.dispatchEvent(new Event("input"));
      line = lines.slice(index).find((other) => !other.input.value);
      if (!line) return;
      line.input.focus();
    }
  };
  const addLine = () => {
    const line = { milliseconds: 0, pasted: false };
    const index = lines.length;
    line.input = element("input", {
      type: "text",
      maxlength: STUDY.lines.length,
      dir: "auto",
      enterkeyhint: "next",
      autocomplete: "off",
      autocorrect: "off",
      autocapitalize: "none",
      spellcheck: "false",
      "aria-label": fill(TEXTS.line, { number: index + 1 }),
      onpaste: (event) => paste(event, index),
      oninput: () => {
        line.milliseconds += lap();
        if (index === lines.length - 1 && lines.length < STUDY.lines.most) addLine();
      },
      onkeydown: (event) => {
        // Safari ends a composition before it sends the Enter that confirmed it, and marks that key with 229.
        if (event.isComposing || event.keyCode === 229) return;
        const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (!step) return;
        event.preventDefault();
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) line.input.form.requestSubmit();
        else lines[index + step]?.input.focus();
      },
    });
    lines.push(line);
    list.append(element("li", {}, line.input));
  };
  while (lines.length < FIRST_LINES) addLine();
  const replies = () =>
    lines
      .map(({ input, milliseconds, pasted }, index) => ({ row: index + 1, text: input.value, milliseconds, pasted }))
      .filter((reply) => reply.text.trim());
  return { list, replies };
}

function listingForm(screen, resolve, unknown) {
  const lines = featureLines();
  const notice = element("div", { role: "alert" });
  const send = () => {
    if (lines.replies().length || notice.hasChildNodes()) resolve({ replies: lines.replies() });
    else notice.append(element("p", { class: "notice" }, TEXTS.nothingWritten));
  };
  const leave = () => (!lines.replies().length || confirm(TEXTS.leaveWord)) && unknown();
  const hint = element("p", { class: "muted" }, TEXTS.oneALine);
  return form(send, hint, lines.list, notice, actions(submit(TEXTS.next), button(TEXTS.unknown, leave)));
}

function verifyingForm(screen, resolve, unknown, shuffled) {
  const rows = shuffled(screen.rows);
  const times = {};
  const lap = stopwatch();
  const fields = rows.map((row) => choiceRow(row.number, row.text, STUDY.answers, row.note));
  const send = (data) => {
    const replies = rows.map(({ number }) => ({ row: number, text: data.get(number), milliseconds: times[number] }));
    resolve({ replies, missing: data.get("missing") });
  };
  // A screen about one feature has no word of its own, to be unknown or to lack a feature.
  const isOfWord = !screen.byFeature;
  const next = submit(isOfWord ? TEXTS.next : TEXTS.continue);
  const writeIn = isOfWord && textField(TEXTS.missing, { name: "missing", maxlength: STUDY.writeInLength });
  const keys = STUDY.answers.map((answer, index) => [element("kbd", {}, `${index + 1}`), ` ${answer.label} `]);
  const help = element("p", { class: "keys muted" }, `${TEXTS.keys} `, keys.flat());
  const made = form(send, fields, writeIn, actions(next, isOfWord && button(TEXTS.unknown, unknown)), help);
  made.addEventListener("change", ({ target }) => target.type === "radio" && (times[target.name] ??= lap()));
  made.addEventListener("keydown", (event) => {
    const at = fields.findIndex((field) => field.contains(event.target));
    const answer = /^\d$/.test(event.key) && fields[at]?.querySelectorAll("input")[event.key - 1];
    if (!answer || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    answer.click();
    (fields[at + 1]?.querySelector("input") ?? next).focus();
  });
  return made;
}

// Nobody is asked about a picture that they cannot see.
async function loadedPicture(main, address) {
  for (;;) {
    const picture = element("img", { src: address, alt: TEXTS.picture });
    if (
      await picture.decode().then(
        () => true,
        () => false,
      )
    )
      return picture;
    show(main, heading(TEXTS.wait), prose(TEXTS.pictureMissing));
    await new Promise((resolve) => setTimeout(resolve, 3000));
  }
}

async function wordScreen(main, screen, place, shuffled) {
  const picture = screen.picture && (await loadedPicture(main, screen.picture));
  return new Promise((resolve) => {
    const makeForm = STUDY.answers.length ? verifyingForm : listingForm;
    show(
      main,
      element("p", { class: "muted" }, fill(screen.byFeature ? TEXTS.pagePlace : TEXTS.place, place)),
      picture,
      screen.heading ? heading(screen.heading, STIMULUS) : heading(TEXTS.picture, { class: "unseen" }),
      screen.definition && element("p", { class: "muted", ...STIMULUS }, screen.definition),
      makeForm(screen, resolve, () => resolve({ unknown: true }), shuffled),
      element("details", {}, element("summary", {}, TEXTS.instructions), instructions()),
    );
    main.querySelector("input").focus({ preventScroll: true });
  });
}

function notSavedScreen(main) {
  return new Promise((resolve) => {
    const choices = actions(
      button(TEXTS.tryAgain, () => resolve("retry"), "primary"),
      button(TEXTS.download, () => resolve("download")),
    );
    show(main, heading(TEXTS.notSaved), prose(TEXTS.sendFile), choices);
  });
}

function unfinishedScreen(main) {
  return new Promise((resolve) => {
    const choices = actions(
      button(TEXTS.continue, () => resolve("resume"), "primary"),
      button(TEXTS.nextParticipant, () => resolve("next")),
    );
    show(main, heading(TEXTS.unfinished), choices);
  });
}

function endingScreen(main, ending, participant, beforeLeaving) {
  const lacksId = !participant && ending.address.includes("{id}");
  const address = !lacksId && ending.address.replaceAll("{id}", encodeURIComponent(participant));
  const code = ending.code && [
    element("h2", {}, TEXTS.code),
    element("p", { class: "code", translate: "no" }, ending.code),
  ];
  const onclick = async (event) => {
    event.preventDefault();
    await Promise.race([beforeLeaving(), new Promise((resolve) => setTimeout(resolve, 3000))]);
    location.assign(address);
  };
  const back = address && element("a", { class: "button primary", href: address, onclick }, ending.label);
  const debriefing = ending.debriefing && element("div", { class: "card" }, prose(ending.debriefing));
  show(
    main,
    heading(ending.title),
    prose(ending.text),
    debriefing,
    (code || back) && element("div", { class: "card" }, code, back),
  );
}
