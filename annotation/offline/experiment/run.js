// One participant's way through the study. Every screen is a jsPsych trial, and so one row of the results.

const host = HOSTS[STUDY.host];
let jsPsych;
const shuffled = (items) => (STUDY.shuffle ? jsPsych.randomization.shuffle(items) : items);
let session;
let storageKey;
let sending = Promise.resolve();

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

// The browser keeps the session, so a reload or a closed tab loses no more than the screen in view, and gives no second
// try at the screening.
async function openSession() {
  const sent = parameter(STUDY.idParameter);
  // A link that was opened outside the recruiter's site still has its placeholder.
  const participant = /^[{$[%]/.test(sent) ? "" : sent;
  storageKey = `normsmith-${STUDY.code}-${participant}`;
  addEventListener("storage", ({ key }) => key === storageKey && location.reload()); // it goes on in another tab
  const earlier = await attempt(() => JSON.parse(localStorage.getItem(storageKey)));
  const id = Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0"));
  return earlier ?? { id: id.join(""), participant, startedAt: Date.now(), trials: [] };
}

// Someone who declines may change their mind, so nothing of them is kept.
function keepSession() {
  if (session.outcome !== "declined") attempt(() => localStorage.setItem(storageKey, JSON.stringify(session)));
}

async function startAgain() {
  await attempt(() => localStorage.removeItem(storageKey));
  location.reload();
}

// Nothing leaves the browser before the first word has been answered, unless the session has ended.
const isUnderWay = () => !session.outcome && session.trials.some((trial) => trial.screen.startsWith("word"));

function sendSoFar() {
  sending = sending.then(() => isUnderWay() && attempt(() => host.keep?.(jsPsych.data.get())));
}

// Some hosts store every row as it ends, so a row holds only what may be kept.
function row(data) {
  const participant = ["declined", "withdrawn"].includes(session.outcome) ? "" : session.participant;
  const names = { normsmith_export: STUDY.code, normsmith_session: `S_${session.id}`, participant };
  return { ...data, response: JSON.stringify(data.response), ...names };
}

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
    const { agreed, id } = await consentScreen(main, !host.isShared && !session.participant && STUDY.typedId);
    if (!agreed) session.outcome = "declined";
    session.participant ||= id?.trim() ?? "";
    return { screen: "consent", response: { agreed } };
  }
  if (STUDY.background.length && !isDone("background")) {
    const response = await backgroundScreen(main);
    const failed = STUDY.background.findIndex((question, index) => isScreenedOut(question, response.background[index]));
    if (failed >= 0) Object.assign(session, { outcome: "screened", screenedBy: failed + 1 });
    return { screen: "background", response: failed >= 0 ? {} : response };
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
      Object.assign(session, { outcome: "withdrawn", trials: [] });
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
      const trial = row(data);
      session.trials.push(trial);
      session.endedAt = Date.now();
      keepSession();
      jsPsych.finishTrial({ ...trial });
      sendSoFar();
    });
  }
}

class OutcomePlugin {
  static info = { name: "normsmith-outcome", version: "1.0.0", parameters: {}, data: {} };

  trial() {
    if (session.outcome !== "finished") jsPsych.data.reset();
    const { outcome, screenedBy } = session;
    const seconds = Math.round((session.endedAt - session.startedAt) / 1000);
    jsPsych.finishTrial(row({ screen: "end", response: { outcome, screenedBy, seconds } }));
  }
}

// False if the participant was left with the file.
async function saveResults(main) {
  for (;;) {
    show(main, heading(TEXTS.wait));
    await sending;
    if (await attempt(async () => (await host.save(jsPsych.data.get()), true))) return true;
    if (session.outcome === "screened") return false;
    if ((await notSavedScreen(main)) === "download") {
      download(jsPsych.data.get());
      return false;
    }
  }
}

async function end() {
  const display = jsPsych.getDisplayElement();
  const { main, footer } = page(display.isConnected ? display : document.body);
  if (session.outcome !== "declined" && !session.isSaved) {
    session.isSaved = await saveResults(main);
    // A download may have been blocked, so a lab's computer keeps the answers until the next person starts.
    if (session.isSaved && !host.isShared) session.trials = [];
    keepSession();
  }
  showEnding({ main, footer });
}

function showEnding({ main, footer }) {
  const isFinished = session.outcome === "finished";
  const ending = {
    ...STUDY.endings[session.outcome],
    ...(isFinished && !session.isSaved && { text: TEXTS.fileSaved }),
  };
  endingScreen(main, ending, session.participant, () => attempt(() => host.close?.()));
  if (!host.isShared) return;
  const again = isFinished && button(TEXTS.download, () => download(jsPsych.data.get()));
  footer.append(actions(again, button(TEXTS.nextParticipant, startAgain)));
}

// False if the page has said why the study cannot start.
async function mayStart() {
  if (!host.isShared && !session.participant && STUDY.needsId && !STUDY.typedId) {
    show(page(document.body).main, heading(TEXTS.sorry), prose(TEXTS.lacksId));
    return false;
  }
  if (session.isSaved && !host.isShared) {
    showEnding(page(document.body));
    return false;
  }
  const mayBeAnother = host.isShared && !session.participant && session.trials.length && !session.outcome;
  if (mayBeAnother && (await unfinishedScreen(page(document.body).main)) === "next") {
    if (isUnderWay()) download(jsPsych.data.get());
    await attempt(() => localStorage.removeItem(storageKey));
    jsPsych.data.reset();
    session = await openSession();
  }
  return true;
}

async function start() {
  Object.assign(document.documentElement, { lang: STUDY.language, dir: STUDY.direction });
  // Pavlovia's plugin asks "Leave site?" even after the end. Nothing is lost by leaving, so nobody is asked.
  addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), { capture: true });
  jsPsych = initJsPsych({ on_finish: () => void end() });
  await host.ready?.();
  session = await openSession();
  // jsPsych looks for `internal_node_id` in every row.
  for (const trial of session.trials)
    jsPsych.data.get().push({ trial_type: ScreenPlugin.info.name, internal_node_id: "", ...trial });
  if (!(await mayStart())) return;
  addEventListener("pagehide", () => isUnderWay() && attempt(() => host.leave?.(jsPsych.data.get())));
  sendSoFar();
  const goesOn = () => !session.outcome;
  const screens = { timeline: [{ type: ScreenPlugin }], conditional_function: goesOn, loop_function: goesOn };
  await jsPsych.run([screens, { type: OutcomePlugin }]);
}

start().catch((error) => {
  console.warn(error);
  const retry = button(TEXTS.tryAgain, () => location.reload(), "primary");
  show(page(document.body).main, heading(TEXTS.sorry), prose(TEXTS.notLoaded), actions(retry));
});
