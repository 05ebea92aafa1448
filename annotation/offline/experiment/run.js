// One participant's way through the study. Every screen is a jsPsych trial, and so one row of the results.

const host = HOSTS[STUDY.host];
const STORAGE_KEY = `normsmith-${STUDY.code}`;
const jsPsych = initJsPsych({ on_finish: () => void end() });
const shuffled = (items) => (STUDY.shuffle ? jsPsych.randomization.shuffle(items) : items);
let session;
let hasEnded = false;

async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    console.warn(error);
  }
}

function parameter(name) {
  const given = host.parameters?.() ?? Object.fromEntries(new URLSearchParams(location.search));
  const key = Object.keys(given).find((each) => each.toLowerCase() === name.toLowerCase());
  return key ? String(given[key]).trim() : "";
}

// Reloading the page loses no more than the screen in view.
async function openSession() {
  const sent = parameter(STUDY.idParameter);
  // A link that was opened outside the recruiter's site still has its placeholder.
  const participant = /^[{$[%]/.test(sent) ? "" : sent;
  const earlier = await attempt(() => JSON.parse(sessionStorage.getItem(STORAGE_KEY)));
  if (earlier?.participant === participant) return earlier;
  const id = Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0"));
  return { id: id.join(""), participant, startedAt: Date.now(), trials: [] };
}

const keepSession = () => attempt(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(session)));

async function assignList() {
  const count = STUDY.lists.length;
  const asked = Number(parameter("list"));
  const turn = Number.isInteger(asked) && asked > 0 ? asked - 1 : await attempt(() => host.turn?.());
  session.list = Number.isInteger(turn) && turn >= 0 ? turn % count : Math.floor(Math.random() * count);
  session.order = shuffled(STUDY.lists[session.list].map((_, index) => index));
  keepSession();
}

function isScreenedOut(question, reply) {
  if (question.admitted.length) return !question.admitted.includes(reply);
  const number = parseFloat(reply.replace(",", "."));
  return number < (question.lowest ?? -Infinity) || number > (question.highest ?? Infinity);
}

async function nextScreen(main) {
  const isDone = (screen) => session.trials.some((trial) => trial.screen === screen);
  if (!isDone("consent")) {
    const response = await consentScreen(main, STUDY.asksForId && !session.participant);
    if (!response.agreed) session.outcome = "declined";
    return { screen: "consent", response };
  }
  if (STUDY.background.length && !isDone("background")) {
    const response = await backgroundScreen(main);
    const failed = STUDY.background.findIndex((question, index) => isScreenedOut(question, response.background[index]));
    if (failed >= 0) Object.assign(session, { outcome: "screened", screenedBy: failed + 1 });
    return { screen: "background", response };
  }
  if (!isDone("practice")) return { screen: "practice", response: await practiceScreen(main) };
  if (!session.order) {
    show(main, heading(TEXTS.wait));
    await assignList();
  }
  const screens = session.order.map((index) => STUDY.lists[session.list][index]);
  const at = screens.filter((screen) => isDone(`word ${screen.number}`)).length;
  const checks = STUDY.attention.filter((check) => !isDone(`attention ${check.number}`));
  if (checks.length && Math.min(checks[0].after, screens.length) <= at) {
    const response = await attentionScreen(main, checks[0]);
    if (at === screens.length && checks.length === 1) session.outcome = "finished";
    return { screen: `attention ${checks[0].number}`, response };
  }
  if (screens[at + 1]?.picture) new Image().src = screens[at + 1].picture;
  const response = await wordScreen(main, screens[at], { place: at + 1, total: screens.length }, shuffled);
  if (at === screens.length - 1 && !checks.length) session.outcome = "finished";
  return { screen: `word ${screens[at].number}`, list: session.list + 1, word: screens[at].heading, response };
}

function page(display) {
  const main = element("main");
  const footer = element("footer");
  display.replaceChildren(
    element("div", { class: "normsmith", lang: STUDY.language, dir: STUDY.direction }, main, footer),
  );
  return { main, footer };
}

function withdrawal(footer) {
  return new Promise((resolve) => {
    const withdraw = () => {
      if (!confirm(TEXTS.withdrawQuestion)) return;
      session.outcome = "withdrawn";
      resolve({ screen: "withdrawal", response: {} });
    };
    if (session.trials.length) footer.append(button(TEXTS.withdraw, withdraw, "link"));
  });
}

class ScreenPlugin {
  static info = { name: "normsmith-screen", version: "1.0.0", parameters: {}, data: {} };

  trial(display) {
    const { main, footer } = page(display);
    Promise.race([nextScreen(main), withdrawal(footer)]).then((data) => {
      const trial = { ...data, response: JSON.stringify(data.response) };
      session.trials.push(trial);
      session.endedAt = Date.now();
      keepSession();
      jsPsych.finishTrial(trial);
    });
  }
}

class OutcomePlugin {
  static info = { name: "normsmith-outcome", version: "1.0.0", parameters: {}, data: {} };

  trial() {
    if (session.outcome !== "finished") jsPsych.data.reset();
    const { outcome, screenedBy } = session;
    const seconds = Math.round((session.endedAt - session.startedAt) / 1000);
    jsPsych.finishTrial({ screen: "end", response: JSON.stringify({ outcome, screenedBy, seconds }) });
  }
}

// False if the participant was left with the file.
async function saveResults(main) {
  const name = `results-${session.id}.csv`;
  for (;;) {
    show(main, heading(TEXTS.wait));
    if (await attempt(async () => (await host.save(jsPsych.data.get(), name), true))) return true;
    if (session.outcome === "screened") return true;
    if ((await notSavedScreen(main)) === "download") {
      jsPsych.data.get().localSave("csv", name);
      return false;
    }
  }
}

async function end() {
  if (hasEnded) return;
  hasEnded = true;
  const display = jsPsych.getDisplayElement();
  const { main } = page(display.isConnected ? display : document.body);
  const isFinished = session.outcome === "finished";
  const isKept = ["declined", "withdrawn"].includes(session.outcome) || (await saveResults(main));
  await attempt(() => sessionStorage.removeItem(STORAGE_KEY));
  attempt(() => host.close?.(isFinished));
  const ending = STUDY.endings[session.outcome];
  endingScreen(main, isKept ? ending : { ...ending, text: TEXTS.fileSaved }, session.participant);
}

(async () => {
  await host.ready?.();
  session = await openSession();
  Object.assign(document.documentElement, { lang: STUDY.language, dir: STUDY.direction });
  // jsPsych looks for `internal_node_id` in every row.
  for (const trial of session.trials)
    jsPsych.data.get().push({ trial_type: ScreenPlugin.info.name, internal_node_id: "", ...trial });
  jsPsych.data.addProperties({
    normsmith_export: STUDY.code,
    normsmith_session: `S_${session.id}`,
    participant: session.participant,
  });
  const goesOn = () => !session.outcome;
  const screens = { timeline: [{ type: ScreenPlugin }], conditional_function: goesOn, loop_function: goesOn };
  jsPsych.run([...(host.first?.() ?? []), screens, { type: OutcomePlugin }, ...(host.last?.(end) ?? [])]);
})();
