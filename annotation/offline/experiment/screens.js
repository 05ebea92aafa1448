// What participants see. Each screen draws itself into `main` and gives a promise of its response.
// The study's texts only ever become text nodes, never markup.

const TEXTS = STUDY.texts;
const STIMULUS = { translate: "no", dir: "auto" };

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

const phraseRule = () => (STUDY.fewestPhrases ? fill(TEXTS.fewestPhrases, { number: STUDY.fewestPhrases }) : "");

function instructions() {
  const example = ({ word, features }) =>
    element("div", { class: "card" }, element("p", {}, fill(TEXTS.example, { word })), bullets(features));
  return [
    prose(STUDY.instructions),
    prose(phraseRule()),
    element("div", { class: "columns" }, STUDY.examples.map(example)),
  ];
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
  lines.watch.stop();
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
    lines.answers().map((reply) => reply.text),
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
  const label = (number) => fill(TEXTS.line, { number });
  const onEnd = () => lines.list.closest("form").requestSubmit();
  const lines = new FeatureLines({ limits: STUDY.lines, label, onEnd });
  return lines;
}

function listingForm(screen, resolve, unknown) {
  const lines = featureLines();
  const notice = element("div", { role: "alert", class: "reminder" });
  const said = new Set();
  lines.onChange = () => notice.replaceChildren();
  const send = () => {
    const replies = lines.answers();
    const texts = replies.map((reply) => reply.text);
    const reminder = replies.length ? reminderFor(texts, STUDY.fewestPhrases) : "nothingWritten";
    // Either reminder about a written list comes only once.
    if (reminder && !said.has(replies.length > 0)) {
      said.add(replies.length > 0);
      const text = fill(TEXTS[reminder], { number: STUDY.fewestPhrases });
      return notice.replaceChildren(element("p", { class: "notice" }, text));
    }
    const { milliseconds, ...counts } = lines.watch.counts();
    lines.watch.stop();
    resolve({ replies, milliseconds, ...(STUDY.countsTyping && counts) });
  };
  const leave = () => {
    if (lines.answers().length && !confirm(TEXTS.leaveWord)) return;
    lines.watch.stop();
    unknown();
  };
  const group = { class: "starters", role: "group", "aria-label": TEXTS.starters };
  const label = element("span", { class: "muted", "aria-hidden": "true" }, TEXTS.starters);
  return form(
    send,
    prose(screen.hint),
    element("p", { class: "muted" }, `${phraseRule()} ${TEXTS.oneALine}`),
    screen.starters.length && element("div", group, label, lines.starterButtons(screen.starters)),
    lines.list,
    notice,
    actions(submit(TEXTS.next), button(TEXTS.unknown, leave)),
  );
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
