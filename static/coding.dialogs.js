// The coding screen's dialogs. Each resolves to the fields to send, or to null if it is closed.
const element = (id) => document.getElementById(id);
const SHOWN = 5;

function ask(dialog, result) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "chosen" ? result() : null), { once: true });
  });
}

// What was typed before the dialog opened is carried on with. Anything else that it offers is typed over.
function placeCaret(input, ahead) {
  input.focus();
  input.setSelectionRange(ahead.length, input.value.length);
}

export function chooseParts(answers) {
  const form = element("parts-dialog").querySelector("form");
  form.elements.answer.replaceChildren(...answers.map(({ id, typed }) => new Option(typed.slice(0, 70), id)));
  form.elements.answer.onchange = () => {
    const { typed, parts } = answers[form.elements.answer.selectedIndex];
    element("parts-typed").textContent = typed;
    form.elements.parts.value = parts.join("\n");
  };
  form.elements.answer.onchange();
  element("parts-choice").hidden = answers.length < 2;
  return ask(element("parts-dialog"), () => [...new FormData(form)]);
}

export function chooseWording({ wording, type, ahead }) {
  const form = element("rename-dialog").querySelector("form");
  [form.elements.wording.value, form.elements.type.value] = [ahead || wording, type];
  const chosen = ask(element("rename-dialog"), () => [...new FormData(form)]);
  placeCaret(form.elements.wording, ahead);
  return chosen;
}

// Features are [id, wording]. `alternatives` are the model's next choices, and `others` the word's other groups.
export function chooseFeature({ title, word, text, offered, ahead, alternatives, others }) {
  const [dialog, input, list] = ["feature-dialog", "feature-search", "feature-options"].map(element);
  let fromSite = [];
  let options = [];
  const holders = {};
  let place = 0;

  function mark(next) {
    place = Math.max(0, Math.min(next, options.length - 1));
    [...list.children].forEach((row, index) => row.setAttribute("aria-selected", index === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  // What the page already knows comes first and stays put, so that a slow reply never changes what Enter chooses.
  function showOptions() {
    const wording = input.value.trim();
    const words = wording.toLowerCase().split(/\s+/);
    const known = [...alternatives, ...others].filter(([, other]) =>
      words.every((word) => other.toLowerCase().includes(word)),
    );
    const isExact = ([, other]) => other.toLowerCase() === wording.toLowerCase();
    const asTyped = wording && !known.some(isExact) ? [[null, wording]] : [];
    const first = input.value === offered ? [...asTyped, ...known] : [...known.filter(isExact), ...known, ...asTyped];
    options = [...new Map([...first.slice(0, SHOWN), ...asTyped, ...fromSite.filter((feature) => !isExact(feature))])];
    list.replaceChildren(
      ...options.map(([id, other], index) => {
        const isKnown = id || fromSite.some(isExact);
        const row = Object.assign(document.createElement("li"), { id: `option-${index}`, role: "option" });
        row.textContent = isKnown ? other : `New feature: ${other}`;
        if (holders[id]) row.append(Object.assign(document.createElement("small"), { textContent: holders[id] }));
        return row;
      }),
    );
    mark(place);
  }

  async function search() {
    const wording = input.value;
    [fromSite, place] = [[], 0];
    showOptions();
    const shown = options.filter(([id]) => id && !(id in holders)).map(([id]) => ["shown", id]);
    const address = `${dialog.dataset.options}?${new URLSearchParams([["q", wording || text], ["word", word], ...shown])}`;
    const reply = await fetch(address)
      .then((response) => response.json())
      .catch(() => null);
    if (!reply || wording !== input.value) return;
    fromSite = reply.features;
    Object.assign(holders, reply.holders);
    showOptions();
  }

  input.oninput = search;
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) mark(place + step);
    else if (options.length) dialog.close("chosen");
  };
  list.onclick = ({ target }) => {
    if (target === list) return;
    mark([...list.children].indexOf(target.closest("li")));
    dialog.close("chosen");
  };
  element("feature-title").textContent = title;
  element("feature-for").textContent = text;
  input.value = ahead || offered;
  search();
  const chosen = ask(dialog, () =>
    options[place][0] ? ["feature", options[place][0]] : ["wording", options[place][1]],
  );
  placeCaret(input, ahead);
  return chosen;
}
