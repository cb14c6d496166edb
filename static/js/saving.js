// Sends a person's actions one at a time, in order. One that fails waits on screen, and holds back those after it.
// `saved` sends "lines" with the lines as the server now has them, and "undone" too after an undo.

import { fromTemplate, previewFixes, settleConflict } from "./dialogs.js";

const SHOWN_MS = 6000;
const [tray, toast, failures, offer, undoButton] = ["saving", "saved", "unsaved", "recurring", "undo"].map((id) => document.getElementById(id));
const ownRevisions = new Map(); // of lines that this page changed: its own change is no conflict
const done = []; // actions that can be undone, the latest last
let [queue, waiting, timer] = [Promise.resolve(), 0, 0];

export const saved = new EventTarget();
export const revisionOf = (line) => Math.max(line.revision, ownRevisions.get(line.id) ?? 0);

// crypto.randomUUID needs HTTPS.
const newId = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

function say(message, stay) {
  toast.hidden = !message;
  toast.firstElementChild.textContent = message;
  undoButton.hidden = done.length === 0;
  clearTimeout(timer);
  if (!stay) timer = setTimeout(() => { toast.hidden = offer.hidden; }, SHOWN_MS);
}

// True to try again.
export function showFailure(message, mayRetry) {
  const row = fromTemplate("failure");
  row.querySelector("p").textContent = message;
  row.querySelector("[value=retry]").hidden = !mayRetry;
  failures.append(row);
  say("");
  return new Promise((resolve) => row.addEventListener("click", ({ target }) => {
    if (!target.value) return;
    row.remove();
    resolve(target.value === "retry");
  }));
}

async function post(request) {
  const token = document.cookie.match(/(?:^|; )textsift_csrf=([^;]*)/)?.[1];
  const reply = await fetch(tray.dataset.url, { method: "POST", headers: { "X-CSRFToken": token }, body: JSON.stringify(request) }).catch(() => null);
  if (!reply) return { trouble: "The server did not answer." };
  if (reply.status >= 500) return { trouble: "The server could not store it." };
  return reply.json().catch(() => ({ trouble: "You are logged out, or may no longer review here. Log in, in another tab." }));
}

function wanted(change, kind) {
  if (change?.verdict === "reject") return "Not text";
  return change?.text ?? change?.role ?? (change?.verdict ? `Accept “${change.seen}”` : `Your ${kind === "revise" ? "edit" : kind}`);
}

// The reply, or null if the action was given up.
async function send(request, what) {
  for (;;) {
    const reply = await post(request);
    if (reply.trouble) {
      if (!await showFailure(`Not saved: ${what}. ${reply.trouble}`, true)) return null;
    } else if (reply.error || (reply.conflicts && request.kind === "undo")) {
      showFailure(`Not saved: ${what}. ${reply.error ?? "Someone has changed it since."}`, false);
      return null;
    } else if (reply.conflicts) {
      const change = (line) => request.lines.find(({ id }) => id === line.id);
      if (await settleConflict(reply.conflicts, (line) => wanted(change(line), request.kind))) {
        for (const line of reply.conflicts) change(line).revision = line.revision;
      } else {
        saved.dispatchEvent(new CustomEvent("lines", { detail: reply.conflicts }));
        request.lines = request.lines.filter(({ id }) => !reply.conflicts.some((line) => line.id === id));
        if (request.kind !== "revise" || !request.lines.length) return null;
      }
    } else {
      return reply;
    }
  }
}

// `build` is called when the action's turn comes. Resolves with the lines that it changed, or null.
function enqueue(build, what) {
  waiting += 1;
  say(failures.querySelector("[value=retry]:not([hidden])") ? `${waiting} changes are waiting` : "Saving…", true);
  queue = queue.then(async () => {
    const request = { ...build(), action: newId() };
    const lines = request.kind ? (await send(request, what))?.lines : null;
    waiting -= 1;
    for (const { id, revision } of lines ?? []) ownRevisions.set(id, revision);
    if (lines?.length && request.kind !== "undo") done.push(request.action);
    if (!lines && request.undoes) done.push(request.undoes);
    say(lines ? `Saved: ${what}` : request.kind ? "" : "There is nothing to undo");
    if (lines) saved.dispatchEvent(new CustomEvent("lines", { detail: lines }));
    if (lines && request.undoes) saved.dispatchEvent(new CustomEvent("undone", { detail: lines }));
    return lines ?? null;
  });
  return queue;
}

// `changes` are pairs of a line as it was seen, and what is asked of it.
export function save(kind, changes, what, more = {}) {
  offer.hidden = true;
  const lines = () => changes.map(([line, change]) => ({ id: line.id, revision: revisionOf(line), seen: line.text, ...change }));
  return enqueue(() => ({ kind, lines: lines(), ...more }), what);
}

export function undo() {
  offer.hidden = true;
  return enqueue(() => (done.length ? { kind: "undo", undoes: done.pop() } : {}), "undone");
}

export async function correct(line, text, more = {}) {
  const lines = await save("revise", [[line, { verdict: "correct", text, ...more }]], `“${text}”`);
  if (lines) offerFixes(line);
  return lines;
}

async function offerFixes(line) {
  const found = await fetch(`${tray.dataset.url}${line.id}/recurring`).then((reply) => reply.json()).catch(() => null);
  if (!found?.lines.length) return;
  offer.textContent = `Fix ${found.lines.length} more like it (F)`;
  offer.hidden = toast.hidden = false;
  offer.onclick = async () => {
    const chosen = await previewFixes(found.lines);
    if (chosen.length) save("revise", chosen.map((each) => [each, { verdict: "correct", text: each.fixed }]), `${chosen.length} more fixed`);
  };
}

// What the models read in a line's box, or "".
export async function readBox(line) {
  const reply = await fetch(`${tray.dataset.url}${line.id}/reading`).then((answer) => answer.json()).catch(() => ({}));
  if (reply.text === undefined) showFailure(`The box was not read. ${reply.error ?? "The server did not answer."}`, false);
  return reply.text ?? "";
}

export const isShortcut = (event) => !event.ctrlKey && !event.metaKey && !event.altKey
  && !event.target.closest("dialog, select, input:not([type=checkbox])");

undoButton.addEventListener("click", undo);
document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  if (event.key === "f" && !offer.hidden) offer.click();
  if (event.key === "r") failures.querySelector("[value=retry]:not([hidden])")?.click();
});
addEventListener("online", () => failures.querySelector("[value=retry]:not([hidden])")?.click());
addEventListener("beforeunload", (event) => {
  if (waiting) event.preventDefault();
});
