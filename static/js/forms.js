// Every form that is posted: it asks first if it must, and a second click sends nothing.

import { csrfToken } from "./requests.js";

const DOUBLE_CLICK_MS = 1500;
const ANSWER_MS = 20_000; // after which the person may have stopped the page, and may try again
const tokenAtLoad = csrfToken();
const sent = new Set();

// After a login in another tab, the form's own token would be refused. It stays as the mark of this showing of the form.
function renewToken(form) {
  const field = form.elements.csrfmiddlewaretoken;
  if (!field || !csrfToken() || csrfToken() === tokenAtLoad) return;
  if (!form.elements.shown)
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "shown", value: field.value }));
  field.value = csrfToken();
}

addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const { submitter } = event;
  if (event.defaultPrevented || form.method !== "post") return;
  const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const sending = JSON.stringify([action, ...new FormData(form, submitter)]);
  if (sent.has(sending) || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  const isDownload = "download" in form.dataset;
  sent.add(sending);
  setTimeout(() => sent.delete(sending), isDownload ? DOUBLE_CLICK_MS : ANSWER_MS);
  document.body.toggleAttribute("data-leaving", !isDownload);
  renewToken(form);
});
addEventListener("pageshow", () => {
  sent.clear();
  document.body.removeAttribute("data-leaving");
});
