// The editor's form. What is typed into it is saved or plainly discarded, and no news from the server changes it.

import { revisionOf, saveTyped } from "./saving.js";
import { say, sayDiscarded } from "./tray.js";

const form = /** @type {HTMLFormElement} */ (document.getElementById("line-form"));
const fields = /** @type {HTMLFormControlsCollection & Record<string, HTMLInputElement>} */ (form.elements);
const names = ["text", "role", "start", "end"].filter((name) => fields[name]);
const TIME = /^\s*(\d+:){0,2}\d+([.,]\d+)?\s*$/;
const drafts = new Map(); // by line: the `values` that are on their way or, with a `failure`, were refused
let line = null;
let stored = {}; // the line's own values, as the fields show them
const baseline = {}; // what the fields held when they were filled or sent; any difference has been typed

// `wants` sends "reopen" with a line's id when its text is to be edited again, and "refresh" when the form is free.
export const wants = new EventTarget();
const tell = (type, detail) => wants.dispatchEvent(new CustomEvent(type, { detail }));
const seconds = (text) => text.split(":").reduce((total, unit) => 60 * total + Number(unit.replace(",", ".")), 0);
const typedNames = () => (line ? names.filter((name) => fields[name].value !== baseline[name]) : []);

export const hasTyping = () => typedNames().length > 0;

function label() {
  document.getElementById("editor-save").textContent = hasTyping() ? "Save" : "Accept";
}

// Gives the line to go on with. While there is unsaved text, that keeps the revision which it was typed over, so that
// saving it is a conflict if a teammate came between.
export function fill(fresh, values) {
  const typed = fresh && fresh.id === line?.id ? typedNames() : [];
  const draft = drafts.get(fresh?.id);
  const seen = draft?.line ?? (typed.length ? line : null);
  [line, stored] = [seen ? { ...fresh, revision: revisionOf(seen) } : fresh, values];
  for (const name of line ? names : []) {
    const value = draft?.values[name] ?? stored[name];
    if (!typed.includes(name) && fields[name].value !== value) fields[name].value = value;
    if (!typed.includes(name) || draft?.failure) baseline[name] = draft?.failure ? stored[name] : value;
  }
  label();
  return line;
}

function forget(id) {
  drafts.get(id)?.failure?.remove();
  drafts.delete(id);
}

async function send(values) {
  const draft = { line, values };
  const change = Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, ["start", "end"].includes(name) ? seconds(value) : value]),
  );
  const { id } = line;
  forget(id);
  drafts.set(id, draft);
  Object.assign(baseline, values);
  label();
  const { lines, failure } = await saveTyped(line, change);
  if (drafts.get(id) !== draft) return; // something newer has been sent
  if (failure) draft.failure = failure;
  else drafts.delete(id);
  if (line?.id === id && lines) fill({ ...line, state: lines[0].state, text: lines[0].text }, { ...stored, ...values });
  else if (line?.id === id) fill(line, stored);
  tell("refresh");
  const choice = await failure?.choice;
  if (choice === "edit") tell("reopen", id);
  else if (choice && line?.id === id) discard();
  else if (choice) forget(id);
}

// Saves what has been typed, if anything has. False if that cannot be, and it is still in the form.
export function saveTyping() {
  const values = Object.fromEntries(typedNames().map((name) => [name, fields[name].value]));
  const wrong = ["start", "end"].find((name) => name in values && !TIME.test(values[name]));
  if (wrong) {
    fields[wrong].setCustomValidity("Give a time such as 90, 1:30 or 1:02:03.5. Escape discards what you typed.");
    fields[wrong].reportValidity();
  } else if (hasTyping()) {
    send(values);
  }
  return !wrong;
}

export function discard() {
  if (!hasTyping()) return;
  sayDiscarded(
    typedNames()
      .map((name) => fields[name].value)
      .join(", "),
  );
  if (drafts.get(line.id)?.failure) forget(line.id);
  for (const name of names) {
    fields[name].value = baseline[name];
    fields[name].setCustomValidity("");
  }
  label();
  tell("refresh");
}

// In place of the text, as if it were typed.
export function propose(text) {
  if (typedNames().includes("text")) sayDiscarded(fields.text.value);
  fields.text.value = text;
  label();
}

export const focus = () => fields.text.focus();
export const text = () => fields.text.value;

form.addEventListener("input", ({ target }) => {
  /** @type {HTMLInputElement} */ (target).setCustomValidity("");
  label();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (hasTyping()) saveTyping();
  else if (["accepted", "corrected"].includes(line.state)) say(`Saved: “${line.text}”`);
  else if (!drafts.has(line.id) || drafts.get(line.id).failure) send({});
});
form.addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && discard());
addEventListener("beforeunload", (event) => (hasTyping() || drafts.size) && event.preventDefault());
