// What the verify and list pages share: their translated strings, their pictures, and input methods.
import { pause } from "./outbox.js";

const texts = JSON.parse(document.getElementById("texts").textContent);

// Each value is isolated, so that a word in another direction does not reorder the sentence around it.
export function text(name, values = {}) {
  const isolated = (value) => (typeof value === "string" && document.dir === "rtl" ? `\u2068${value}\u2069` : value);
  return texts[name].replace(/%\((\w+)\)s/g, (_, key) => isolated(values[key]));
}

// The Enter that ends a word in an input method is not ours. Safari reports it only by its key code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

// Resolves with an image that is ready to be shown. The site forbids caching it, so it is this element that is kept.
export async function loadPicture(id) {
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
