// Puts the ticked options into each download's address. Without this script they stay hidden, so none is ever ignored.
const options = document.getElementById("export-options");

function applyOptions() {
  const ticked = [...new FormData(options).keys()];
  const additions = ticked.includes("additions_only") || ticked.includes("collected_only");
  for (const link of document.querySelectorAll("[data-options]")) {
    const taken = ticked.filter((name) => link.dataset.options.split(" ").includes(name));
    link.search = new URLSearchParams(taken.map((name) => [name, "on"]));
  }
  document.querySelectorAll("[data-when-additions]").forEach((part) => (part.hidden = !additions));
  document.querySelectorAll("[data-unless-additions]").forEach((part) => (part.hidden = additions));
}

if (options) {
  options.hidden = false;
  options.addEventListener("change", applyOptions);
  addEventListener("pageshow", applyOptions);
  addEventListener("submit", ({ target }) => target.matches("#model form") && (target.raw.value = options.raw.checked));
}

// The sources' terms are shown for the rows that the ticked options keep.
function showNotices() {
  const isTicked = (name) => document.querySelector(`[name=${name}]`)?.checked;
  const choice = isTicked("collected_only") ? "collected" : isTicked("additions_only") ? "additions" : "everything";
  document
    .querySelectorAll("[data-notice-for]")
    .forEach((notice) => (notice.hidden = notice.dataset.noticeFor !== choice));
}

addEventListener("change", showNotices);
addEventListener("pageshow", showNotices);

// The numeric matrix has choices of its own, and takes the ticked options that make sense with them.
const matrix = document.getElementById("numeric-matrix");

function askForListers() {
  const label = matrix.querySelector("[data-for-shares]");
  if (!label) return;
  label.hidden = label.control.disabled = matrix.querySelector("select").value !== "share";
  label.control.required = true;
}

if (matrix) {
  matrix.addEventListener("change", askForListers);
  addEventListener("pageshow", askForListers);
  matrix.addEventListener("formdata", ({ formData }) => {
    const taken = [
      "raw",
      "additions_only",
      "collected_only",
      ...(formData.get("values") === "binary" ? ["include_false"] : []),
    ];
    for (const name of taken) if (options.elements[name].checked) formData.set(name, "on");
  });
}
