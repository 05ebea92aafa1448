// Does in a Qualtrics survey what its text format cannot: it counts how each list was written, and reminds once.
// It stands in the survey's header, which Qualtrics may run again on every page.

const NEXT_BUTTON = "#NextButton, #next-button";
const boxes = () => [...document.querySelectorAll("input[type='text'], textarea")].filter((box) => box.offsetParent);
const earlier = new Map(); // by word, for someone who goes back a page
let shown = null;

function followPage() {
  const [, word, place] = document.querySelector(".normsmith-list")?.className.match(/(w\d+) p(\d+)/) ?? [];
  if (word === shown?.word) return;
  if (shown) {
    shown.watch.stop();
    shown.notice.remove();
    earlier.set(shown.word, { ...shown.watch.counts(), untypedAnswers: shown.untypedAnswers, isBack: true });
  }
  const notice = Object.assign(document.createElement("p"), { role: "alert" });
  notice.style.cssText = "position:sticky;bottom:0;margin:0;background:#fbf2da;color:#1b2423";
  shown = word && { word, place, notice, watch: new TypingWatch(boxes, earlier.get(word)), ...earlier.get(word) };
  if (shown) document.body.append(notice);
}

// Each of Qualtrics's two layouts has its own function, and its own field in the survey flow.
function saveCounts() {
  const { milliseconds, untypedAnswers, tabLeaves } = shown.watch.counts();
  // On a page that was gone back to, Qualtrics has filled the boxes in.
  if (!shown.isBack) shown.untypedAnswers = untypedAnswers;
  const counts = [shown.word, milliseconds, ...(STUDY.countsTyping ? [shown.untypedAnswers, tabLeaves] : [])];
  for (const name of ["setEmbeddedData", "setJSEmbeddedData"]) {
    try {
      Qualtrics.SurveyEngine[name](STUDY.field + shown.place, counts.join(" "));
    } catch {
      // It belongs to the other layout.
    }
  }
}

function onClick(event) {
  if (!shown || !event.target.closest?.(NEXT_BUTTON)) return;
  saveCounts();
  const texts = boxes().map((box) => box.value);
  const reminder = !(shown.wasReminded || shown.isBack) && reminderFor(texts, STUDY.fewestPhrases);
  if (!reminder) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  shown.wasReminded = true;
  shown.notice.textContent = STUDY.texts[reminder].replace("%(number)s", STUDY.fewestPhrases);
  shown.notice.style.padding = "1em";
}

if (!window.normsmithIsWatching) {
  window.normsmithIsWatching = true;
  new MutationObserver(followPage).observe(document.documentElement, { childList: true, subtree: true });
  addEventListener("click", onClick, { capture: true });
  followPage();
}
