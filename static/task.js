// The page loop of every task: one screen at a time, with the next one fetched ahead, and answers sent by the outbox.
import { Outbox, pause, poster } from "./outbox.js";

const POLL_MILLISECONDS = 5000;
export const element = (id) => document.getElementById(id);
export const settings = element("task").dataset;
const texts = JSON.parse(document.getElementById("texts").textContent);

// Each value is isolated, so that a word in another direction does not reorder the sentence around it.
export function text(name, values = {}) {
  const isolated = (value) => (typeof value === "string" && document.dir === "rtl" ? `\u2068${value}\u2069` : value);
  return texts[name].replace(/%\((\w+)\)s/g, (_, key) => isolated(values[key]));
}

// The Enter that ends a word in an input method is not ours. Safari reports it only by its key code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

// Resolves with an image that is ready to be shown. The site forbids caching it, so it is this element that is kept.
async function loadPicture(id) {
  while (true) {
    const image = Object.assign(new Image(), { src: `../picture/${id}/`, alt: text("picture"), className: "stimulus" });
    const isLoaded = await image.decode().then(
      () => true,
      () => false,
    );
    document.getElementById("picture-failure").hidden = isLoaded;
    if (isLoaded) return image;
    await pause();
  }
}

// The second click of a double click would act on a word that nobody has seen yet.
export const once = (action) => (event) => event.detail > 1 || action();

export class TaskPage {
  screen = null; // the one in view
  refusal = ""; // what the site would not store, in words for the person
  #ahead = []; // screens to come: the one fetched ahead, and any that undo stepped back from
  #fetching = null;
  #turn = 0; // counts changes of screen, so that a slow reply cannot replace a newer screen
  #hasSent = false;
  #latestDesign = 0; // the id of the newest version that the site has named
  #post = poster(settings.csrfCookie);

  // A task gives `render(screen)`, which fills in its part of a screen, and `start(...)`, called once that is in view.
  // It may give `refresh()`, called whenever anything has changed, and `onSent(item, failure, reply)`.
  constructor(task) {
    this.task = task;
    this.outbox = new Outbox(`${settings.name}:${settings.rater}`, this.#post, (...result) => this.#onSent(...result));
    addEventListener("beforeunload", (event) => this.outbox.size && event.preventDefault());
  }

  get isShowing() {
    return !element("screen").hidden;
  }

  send(screen, path, fields) {
    screen.isAnswered = true;
    this.outbox.add(path, fields, screen.assignment);
    this.refresh();
  }

  setUnknown(screen, unknown) {
    screen.isUnknown = unknown;
    this.send(screen, "unknown/", { assignment: screen.assignment, unknown });
  }

  async advance() {
    const turn = ++this.#turn;
    const left = this.screen;
    // A lease that has run out may have gone to someone else. One from before a change of design is fetched again.
    this.#ahead = this.#ahead.filter(
      ({ fetchedAt, seconds, design }) => Date.now() - fetchedAt < seconds * 1000 && design >= this.#latestDesign,
    );
    const isOver = () => turn !== this.#turn || this.#ahead.length;
    if (!isOver()) this.#showStatus("loading");
    while (!isOver()) {
      await this.#fetching;
      await this.outbox.flush();
      if (isOver()) break;
      this.screen = null;
      this.#fetching = this.#fetchScreen().then(
        (status) => (this.#showFailure(null), status),
        (failure) => (this.#showFailure(failure.kind), "loading"),
      );
      const status = await this.#fetching;
      this.#fetching = null;
      if (isOver()) break;
      if (status === "reload") return location.reload();
      this.#showStatus(status === "busy" ? "loading" : status);
      await pause(POLL_MILLISECONDS);
    }
    if (turn !== this.#turn) return;
    const next = this.#ahead.shift();
    if (next.page_version !== Number(settings.pageVersion)) return this.#reloadOnceSaved();
    // A screen fetched ahead was numbered before we knew whether this word would count.
    if (this.screen && left.of) next.place = left.place + (left.isUnknown || left.isTakenBack ? 0 : 1);
    this.#show(next);
  }

  goBackTo(screen, ...start) {
    this.#turn++;
    if (this.isShowing) this.#ahead.unshift(this.screen);
    this.#show(screen, ...start);
  }

  refresh() {
    const saved = this.#hasSent && !this.refusal ? text("allSaved") : "";
    element("saving").textContent = this.outbox.size ? text("savingCount", { count: this.outbox.size }) : saved;
    this.task.refresh?.();
  }

  #show(screen, ...start) {
    this.screen = screen;
    element("heading").textContent = screen.heading;
    element("picture").replaceChildren(screen.image ?? "");
    element("definition").textContent = screen.definition;
    const place = { place: screen.place, total: screen.of };
    const ofOneWord = settings.stimulus === "picture" ? "picturePlace" : "place";
    element("place").textContent = text(screen.by_feature ? "pagePlace" : ofOneWord, place);
    element("place").hidden = !screen.of;
    this.task.render(screen);
    this.#showStatus(null);
    scrollTo(0, 0);
    this.task.start(...start);
    if (this.#ahead.length) return;
    this.#fetching ??= this.#fetchScreen()
      .catch(() => null)
      .finally(() => (this.#fetching = null));
  }

  async #fetchScreen() {
    // A screen whose answers are still in the outbox looks unfinished to the site, and must not come back.
    const shown = [this.screen, ...this.#ahead].map((screen) => screen?.assignment);
    const have = [...new Set([...shown, ...this.outbox.assignments])].filter(Boolean).map((id) => ["have", id]);
    const {
      status,
      screen,
      taken_back: takenBack = [],
    } = await this.#post("next/", [...have, ...new URLSearchParams(location.search)]);
    if (screen) {
      this.#latestDesign = screen.design;
      const fetchedAt = Date.now();
      // Nothing is shown, or timed, before its picture is there.
      const pictured = [screen, ...(screen.questions ?? [])].filter(({ picture }) => picture);
      await Promise.all(pictured.map(async (each) => (each.image = await loadPicture(each.picture))));
      this.#ahead.push({ ...screen, fetchedAt });
    }
    if (this.isShowing && !this.screen?.isAnswered && takenBack.includes(this.screen?.assignment)) {
      this.screen.isTakenBack = true;
      this.advance();
    }
    return status;
  }

  async #reloadOnceSaved() {
    this.#showStatus("loading");
    await this.outbox.flush();
    location.reload();
  }

  #onSent(item, failure, reply) {
    this.#hasSent = true;
    this.#latestDesign = reply?.design ?? this.#latestDesign;
    this.task.onSent?.(item, failure, reply);
    this.#showFailure(failure?.kind);
    this.refresh();
  }

  #showStatus(status) {
    element("screen").hidden = status !== null;
    for (const section of document.querySelectorAll("[data-status]"))
      section.hidden = section.dataset.status !== status;
    this.refresh();
  }

  #showFailure(kind) {
    element("refusal").textContent = this.refusal;
    for (const notice of document.querySelectorAll("[data-failure]")) {
      notice.hidden = notice.dataset.failure === "refused" ? !this.refusal : notice.dataset.failure !== kind;
    }
  }
}
