// Small helps on every page. Each page works without them.
document.querySelectorAll(".tabs [aria-current]").forEach((link) => {
  const strip = link.closest("nav");
  strip.scrollLeft = link.offsetLeft - strip.clientWidth / 2 + link.clientWidth / 2;
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const field = document.getElementById(target.dataset.copy);
  field.select();
  await navigator.clipboard?.writeText(field.value);
  target.textContent = navigator.clipboard ? (target.dataset.copied ?? "Copied") : "Ctrl + C";
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A link to a fold opens it. This waits for htmx, which loads some folds' contents as they open.
addEventListener("load", () => {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches("details")) target.open = true;
});
