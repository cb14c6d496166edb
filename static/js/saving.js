// @ts-nocheck
// Sends a person's actions one at a time, in order. One that fails is sent again until it is saved or discarded, and
// holds back those after it.
// `saved` sends "lines" with the lines as the server now has them, "gone" with the ids of those that it no longer has,
// "undone" after an undo, "corrected" with a line whose correction is saved, and "started" when an action is queued.

import { settleConflict } from "./dialogs.js";
import { isShortcut, keyOf } from "./keys.js";
import { ask, timeToRetry } from "./requests.js";
import { retryButton, say, showFailure } from "./tray.js";

const undoButton = document.getElementById("undo");
const ownRevisions = new Map(); // of lines that this page changed: its own change is no conflict
const done = []; // actions that can be undone, the latest last
let [queue, waiting] = [Promise.resolve(), 0];

export const linesUrl = document.getElementById("saving").dataset.url;
export const saved = new EventTarget();
export const revisionOf = (line) => Math.max(line.revision, ownRevisions.get(line.id) ?? 0);

const tell = (type, detail) => saved.dispatchEvent(new CustomEvent(type, { detail }));
const post = (request) => ask(linesUrl, { method: "POST", body: JSON.stringify(request) });
// crypto.randomUUID needs HTTPS.
const newId = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

function wanted(change, kind) {
  if (change?.verdict === "reject") return "Not text";
  return change?.text ?? change?.role ?? (change?.verdict ? `Accept “${change.seen}”` : `Your ${kind === "revise" ? "edit" : kind}`);
}

// The server's answer, or null if the person discards the action before one comes.
async function deliver(request, what) {
  let reply = await post(request);
  if (!reply.trouble) return reply;
  const failure = showFailure("", ["retry", "discard"]);
  let isDiscarded = false;
  failure.choice.then(() => { isDiscarded = true; });
  for (let tries = 0; reply.trouble && !isDiscarded; tries += 1) {
    failure.tell(`Not saved: ${what}. ${reply.trouble} It will be tried again by itself.`);
    await Promise.race([timeToRetry(tries), failure.choice]);
    if (!isDiscarded) reply = await post(request);
  }
  failure.remove();
  if (!isDiscarded) return reply;
  // A try may have been on its way, or have been saved with its answer lost.
  const { lines } = request.kind === "undo" ? {} : await post({ kind: "undo", undoes: request.action, action: newId() });
  for (const { id, revision } of lines ?? []) ownRevisions.set(id, revision);
  return null;
}

// It has `lines` if it was saved, an `error` if it was refused, and neither if the person gave it up.
async function send(request, what) {
  const without = (ids) => {
    request.lines = request.lines.filter(({ id }) => !ids.includes(id));
    return request.kind === "revise" && request.lines.length > 0; // whether the rest can go on
  };
  for (;;) {
    const reply = await deliver(request, what) ?? {};
    if (reply.gone && request.lines) {
      tell("gone", reply.gone);
      if (!without(reply.gone)) return reply;
    } else if (!reply.conflicts) {
      return reply;
    } else if (request.kind === "undo") {
      return { error: "Someone has changed it since." };
    } else {
      const change = (line) => request.lines.find(({ id }) => id === line.id);
      say(`Not saved yet: ${what}`);
      if (await settleConflict(reply.conflicts, (line) => wanted(change(line), request.kind))) {
        for (const line of reply.conflicts) change(line).revision = line.revision;
      } else {
        tell("lines", reply.conflicts);
        if (!without(reply.conflicts.map(({ id }) => id))) return {};
      }
    }
  }
}

// `build` is called when the action's turn comes. A refusal's `failure` offers `buttons`.
function enqueue(build, what, buttons) {
  waiting += 1;
  tell("started");
  say(waiting > 1 && (retryButton() || !document.getElementById("conflict").hidden) ? `${waiting} changes are waiting` : "Saving…");
  queue = queue.then(async () => {
    const request = { ...build(), action: newId() };
    const count = request.lines?.length;
    const { lines, error, gone } = request.kind ? await send(request, what) : {};
    waiting -= 1;
    for (const { id, revision } of lines ?? []) ownRevisions.set(id, revision);
    if (lines && !["undo", "uncheck"].includes(request.kind)) done.push(request.action);
    if (!lines && !error && request.undoes) done.push(request.undoes);
    undoButton.hidden = done.length === 0;
    const leftOut = count > request.lines?.length ? `, but for ${count - request.lines.length} that were deleted or changed` : "";
    if (lines) say(`Saved: ${what}${leftOut}`);
    else say(error ? "" : request.kind ? `Discarded: ${what}` : "There is nothing to undo");
    if (lines) tell("lines", lines);
    if (lines && request.undoes) tell("undone", lines);
    return { lines, failure: error && showFailure(`Not saved: ${what}. ${error}`, gone ? undefined : buttons) };
  });
  return queue;
}

// `changes` are pairs of a line as it was seen, and what is asked of it. Resolves with the `lines` if it was saved, and
// with the `failure` on screen if it was refused.
export function save(kind, changes, what, more = {}, buttons = undefined) {
  const lines = () => changes.map(([line, change]) => ({ id: line.id, revision: revisionOf(line), seen: line.text, ...change }));
  return enqueue(() => ({ kind, lines: lines(), ...more }), what, buttons);
}

// The same for what was typed. If it is refused, the person chooses to "edit" or to "discard" it.
/** @type {(line: object, values: Record<string, string | number>) => Promise<{ lines?: any[], failure?: any }>} */
export async function saveTyped(line, { text, ...rest }) {
  const change = text === undefined ? { verdict: "accept", ...rest } : { verdict: "correct", text, ...rest };
  const what = text === undefined ? `accepted “${line.text}”` : text.trim() ? `“${text}”` : "an empty line";
  const outcome = await save("revise", [[line, change]], what, {}, ["edit", "discard"]);
  if (outcome.lines && text !== undefined) tell("corrected", line);
  return outcome;
}

export const undo = () => enqueue(() => (done.length ? { kind: "undo", undoes: done.pop() } : {}), "undone");

// What the models read in a line's box, or "".
export async function readBox(line) {
  const { text, error, trouble } = await ask(`${linesUrl}${line.id}/reading`);
  if (text === undefined) showFailure(`The box was not read. ${error ?? trouble}`);
  return text ?? "";
}

undoButton.addEventListener("click", ({ detail }) => detail < 2 && undo());
document.addEventListener("keydown", (event) => isShortcut(event) && keyOf(event) === "r" && retryButton()?.click());
addEventListener("beforeunload", (event) => {
  if (waiting) event.preventDefault();
});
