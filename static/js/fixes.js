// After a correction, offers the same fix for other lines.

import { previewFixes } from "./dialogs.js";
import { isTextField, keyOf } from "./keys.js";
import { ask } from "./requests.js";
import { linesUrl, save, saved } from "./saving.js";

const offer = document.getElementById("recurring");
let found = [];
let actions = 0; // so that an offer which comes late is dropped
let restingField = null; // the one that Enter was pressed in, for as long as nothing more is done in it

// In a field the key is a letter, and so is not offered, unless the person has finished with that field.
const keyIsFree = () => !isTextField(document.activeElement) || document.activeElement === restingField;

function show() {
  offer.hidden = found.length === 0;
  offer.firstElementChild.textContent = `Fix ${found.length} more like it`;
  offer.querySelector("kbd").style.visibility = keyIsFree() ? "" : "hidden";
}

saved.addEventListener("started", () => {
  [found, actions] = [[], actions + 1];
  show();
});
saved.addEventListener("corrected", async (event) => {
  const { detail } = /** @type {CustomEvent} */ (event);
  const asked = actions;
  const { lines } = await ask(`${linesUrl}${detail.id}/recurring`);
  if (asked === actions) found = lines ?? [];
  show();
});
offer.addEventListener("click", async () => {
  const chosen = await previewFixes(found);
  if (chosen.length)
    save(
      "revise",
      chosen.map((each) => [each, { verdict: "correct", text: each.fixed }]),
      `${chosen.length} more fixed`,
    );
});
document.addEventListener("keydown", (event) => {
  if (["Shift", "CapsLock"].includes(event.key)) return;
  const target = /** @type {Element} */ (event.target);
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && !target.closest("dialog");
  if (keyOf(event) === "f" && isPlain && found.length && keyIsFree()) {
    event.preventDefault();
    offer.click();
    return;
  }
  restingField = event.key === "Enter" ? target : null;
  show();
});
document.addEventListener("pointerdown", () => {
  restingField = null;
  show();
});
for (const type of ["focusin", "focusout"]) document.addEventListener(type, () => setTimeout(show));
