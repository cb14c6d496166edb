// @ts-nocheck
// Relabels and removes a dataset's samples. The page's socket brings each change back, but spares a field that has
// `data-unsaved`.

import { ask, timeToRetry } from "./requests.js";

const samples = document.querySelector("[data-region=samples]");
const sent = new WeakMap(); // each field's last label, while that is on its way
let queue = Promise.resolve(); // so that a label never overtakes an earlier one

function showProblem(tile, message) {
  Object.assign(tile.querySelector(".problem"), { textContent: message ?? "", hidden: !message });
  tile.querySelector("input, select").toggleAttribute("aria-invalid", Boolean(message));
}

// True if it was saved.
function send(tile, fields) {
  queue = queue.then(async () => {
    for (let tries = 0; ; tries += 1) {
      const { trouble, error } = await ask(tile.dataset.url, { method: "POST", body: new URLSearchParams(fields), keepalive: true });
      showProblem(tile, trouble ? `Not saved yet. ${trouble}` : error && `${error} Escape discards what you typed.`);
      if (!trouble) return !error;
      await timeToRetry(tries);
    }
  });
  return queue;
}

function settle(field) {
  field.removeAttribute("data-unsaved");
  if (field.matches("input")) field.defaultValue = field.value;
  field.dispatchEvent(new Event("field-saved", { bubbles: true }));
}

async function save(field) {
  const label = field.value;
  if (!field.matches("[data-unsaved]") || label === sent.get(field)) return;
  if (!sent.has(field) && label === field.defaultValue) return discard(field);
  sent.set(field, label);
  const isSaved = await send(field.closest("li"), { label });
  if (sent.get(field) === label) sent.delete(field);
  if (isSaved && field.value === label) settle(field);
  else if (isSaved && field.matches("input")) field.defaultValue = label;
}

function discard(field) {
  field.value = sent.get(field) ?? field.defaultValue;
  showProblem(field.closest("li"));
  settle(field);
}

samples.addEventListener("input", ({ target }) => target.setAttribute("data-unsaved", ""));
for (const type of ["change", "focusout"]) samples.addEventListener(type, ({ target }) => save(target));
samples.addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key === "Enter" && !isComposing) save(target);
  if (key === "Escape" && target.matches("input")) discard(target);
});
samples.addEventListener("click", async ({ target, detail }) => {
  const tile = target.closest("button")?.closest("li");
  if (!tile || detail > 1) return; // a double click's second half would land on the next sample
  if (await send(tile, { remove: "" })) settle(tile.querySelector("input, select"));
});
addEventListener("beforeunload", (event) => samples.querySelector("[data-unsaved]") && event.preventDefault());

// On a slow connection, a label may have been typed before this script came.
for (const field of samples.querySelectorAll("input")) {
  if (field.value === field.defaultValue) continue;
  field.setAttribute("data-unsaved", "");
  save(field);
}
