// Coding blind: typing narrows the word's features, the arrow keys mark one, and Enter takes it.
const input = document.getElementById("wording");
const features = [...document.querySelectorAll("#choices button:not([value=''])")];
let marked = null;

function mark(button) {
  marked = button;
  for (const feature of features) feature.classList.toggle("primary", feature === marked);
}

const shown = () => features.filter((feature) => !feature.hidden);

input.addEventListener("input", () => {
  const words = input.value.toLowerCase().split(/\s+/);
  for (const feature of features) {
    feature.hidden = !words.every((word) => feature.textContent.toLowerCase().includes(word));
  }
  mark(input.value.trim() ? shown()[0] : null);
});

input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(step || (event.key === "Enter" && marked))) return;
  event.preventDefault();
  if (step) mark(shown()[shown().indexOf(marked) + step]);
  else marked.click();
});
