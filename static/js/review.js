// @ts-nocheck
// The review queue: one line at a time, or a grid of them. A verdict moves on at once, and is saved behind it.

import "./fixes.js";
import { isShortcut, keyOf } from "./keys.js";
import { isBroken } from "./pictures.js";
import { readBox, revisionOf, save, saved, saveTyped, undo } from "./saving.js";
import { fromTemplate, sayDiscarded, showFailure } from "./tray.js";
import { startAgain, topUp, upcoming } from "./upcoming.js";

const [TILES, AHEAD] = [24, 3];
const part = (id) => document.getElementById(id);
const [queue, item, grid, nothing, form] = ["queue", "item", "grid", "nothing", "correction"].map(part);
const field = form.elements.text;
const wantedState = new URLSearchParams(location.search).get("state") || "pending";
const pictures = new Map(); // by address, loaded before they are needed
let isGrid = false;
let revisions = {}; // the latest, of the lines that the team changed last

function picture(address, alt) {
  const known = pictures.get(address);
  if (!known || (isBroken(known) && !known.isConnected)) pictures.set(address, Object.assign(new Image(), { src: address, alt }));
  if (pictures.size > 4 * TILES) pictures.delete(pictures.keys().next().value);
  return pictures.get(address);
}

const crop = (line) => picture(line.crop, "The line, enlarged");
const around = (line) => picture(`${line.crop}&around`, "The line in its picture");
const percent = (line) => `${Math.round(100 * (line.confidence ?? 0))}%`;
const tiles = () => [...grid.querySelectorAll("input")];
const isStale = (line) => revisions[line.id] > revisionOf(line);
const current = () => upcoming.lines[0];
const hasTyping = () => !form.hidden && field.value !== current().text;

function showItem(line) {
  const standing = part("item-standing");
  Object.assign(standing, { textContent: isStale(line) ? "Just changed by a teammate" : line.standing, className: `badge ${line.state}` });
  Object.assign(part("item-where"), { textContent: line.where, href: line.address });
  part("item-confidence").textContent = line.state === "missed" ? `verifier ${Math.round(100 * line.verifier_score)}%` : `confidence ${percent(line)}`;
  part("item-text").innerHTML = line.html; // escaped by the server
  part("item-crop").replaceChildren(crop(line));
  part("item-around").replaceChildren(around(line));
  part("item-roles").hidden = !line.role;
  for (const button of part("item-roles").children) button.ariaPressed = button.value === line.role;
  for (const next of upcoming.lines.slice(1, 1 + AHEAD)) [crop, around].forEach((load) => load(next));
}

function showGrid() {
  const holder = grid.querySelector(".tiles");
  const present = new Map([...holder.children].map((tile) => [tile.line, tile]));
  const wanted = upcoming.lines.slice(0, TILES).map((line) => {
    if (present.has(line)) return present.get(line);
    const tile = Object.assign(fromTemplate("tile"), { line, title: line.where });
    tile.querySelector(".text").innerHTML = line.html;
    tile.querySelector("small").textContent = percent(line);
    return tile;
  });
  for (const tile of present.values()) if (!wanted.includes(tile)) tile.remove();
  wanted.forEach((tile, index) => {
    tile.classList.toggle("stale", isStale(tile.line));
    tile.querySelector(".crop").replaceChildren(crop(tile.line));
    if (holder.children[index] !== tile) holder.insertBefore(tile, holder.children[index] ?? null);
  });
}

function emptyState() {
  const { trouble, exhausted, withOthers } = upcoming;
  if (trouble) return ["The queue could not be loaded", `${trouble} It will be tried again by itself.`];
  if (exhausted !== "all") return ["Loading…", ""];
  const others = withOthers === 1 ? "The last line is" : `The last ${withOthers} lines are`;
  return ["Nothing more to review", withOthers ? `${others} on your teammates’ screens.` : "Change the filters, or press N to see again what you passed over."];
}

function show() {
  const isEmpty = !current();
  [item.hidden, grid.hidden, nothing.hidden] = [isEmpty || isGrid, isEmpty || !isGrid, !isEmpty];
  [nothing.firstElementChild.textContent, nothing.lastElementChild.textContent] = emptyState();
  if (!isEmpty) (isGrid ? showGrid : showItem)(current());
  topUp(TILES);
}

function pass(gone) {
  upcoming.lines = upcoming.lines.filter((line) => !gone.includes(line));
  stopCorrecting();
  show();
  if (isGrid) tiles()[0]?.focus();
}

// Lines that were dealt with elsewhere leave, but never the one that is being typed.
function drop(isOver) {
  const over = upcoming.lines.filter((line, index) => isOver(line) && (index > 0 || form.hidden));
  upcoming.lines = upcoming.lines.filter((line) => !over.includes(line));
  if (over.length) show();
}

// A line whose change was not saved comes back, unless it is gone or someone else dealt with it.
async function leave(gone, saving) {
  const [settled, over] = [new Set(), new AbortController()];
  saved.addEventListener("lines", ({ detail }) => detail.forEach(({ id }) => settled.add(id)), over);
  saved.addEventListener("gone", ({ detail }) => detail.forEach((id) => settled.add(id)), over);
  pass(gone);
  const outcome = await saving;
  over.abort();
  bringBack(gone.filter(({ id }) => !settled.has(id)));
  return outcome;
}

function bringBack(returning) {
  const staying = form.hidden ? [] : [current()]; // not in place of a line that is being typed
  const isAmong = (lines) => (line) => lines.some(({ id }) => id === line.id);
  const first = [...staying, ...returning.filter((line) => !isAmong(staying)(line))];
  upcoming.lines = [...first, ...upcoming.lines.filter((line) => !isAmong(first)(line))];
  if (returning.length) show();
}

function judge(verdict) {
  if (!form.hidden && verdict === "accept") return form.requestSubmit();
  const ticked = isGrid ? tiles().filter((box) => box.checked).map((box) => box.closest("label").line) : upcoming.lines.slice(0, 1);
  const chosen = ticked.filter(({ text }) => text || verdict === "reject");
  if (!isGrid && chosen.length < ticked.length) return startCorrecting();
  if (chosen.length < ticked.length) showFailure(`Not accepted: ${ticked.length - chosen.length} with no text. Reject those, or press G and type them.`);
  if (!chosen.length) return;
  const what = `${verdict}ed ${chosen.length === 1 ? `“${chosen[0].text}”` : `${chosen.length} lines`}`;
  const dropped = hasTyping() ? `, and discarded “${field.value}”` : "";
  leave(chosen, save("revise", chosen.map((line) => [line, { verdict }]), what + dropped));
}

async function saveCorrection() {
  const [line, text] = [current(), field.value];
  const { failure } = await leave([line], saveTyped(line, text === line.text ? {} : { text }));
  if (await failure?.choice !== "edit") return;
  if (hasTyping()) saveCorrection();
  stopCorrecting();
  if (isGrid) actions.g();
  bringBack([line]);
  startCorrecting(text);
}

async function startCorrecting(draft) {
  const line = current();
  if (isGrid || !line) return;
  if (!form.hidden) return field.focus();
  [form.hidden, part("item-text").hidden, field.value] = [false, true, draft ?? line.text];
  field.focus();
  const doubt = part("item-text").querySelector("mark");
  if (doubt && draft === undefined) { // typing replaces the first doubtful character
    const before = new Range();
    before.setStart(doubt.parentNode, 0);
    before.setEndBefore(doubt);
    field.setSelectionRange(before.toString().length, before.toString().length + doubt.textContent.length);
  }
  const read = field.value ? "" : await readBox(line);
  if (current() === line && !field.value) field.value = read;
}

function stopCorrecting() {
  if (!form.hidden) queue.focus({ preventScroll: true });
  [form.hidden, part("item-text").hidden] = [true, false];
}

// Leaving a line saves what was typed into it. True if that has moved the queue on.
function leftBySaving() {
  const isTyped = hasTyping() && field.value.trim() !== "";
  if (isTyped) saveCorrection();
  return isTyped;
}

async function changeRole(index) {
  const [line, role] = [current(), part("item-roles").children[index].value];
  if (isGrid || !line?.role) return;
  const { lines } = await save("revise", [[line, { role }]], `role ${role}`);
  if (lines) line.role = role;
  show();
}

function next() {
  if (leftBySaving()) return;
  if (current()) return pass(upcoming.lines.slice(0, isGrid ? TILES : 1));
  startAgain();
  show();
}

function moveFocus(step) {
  const all = tiles();
  const columns = getComputedStyle(grid.querySelector(".tiles")).gridTemplateColumns.split(" ").length;
  (all[all.indexOf(document.activeElement) + step(columns)] ?? all[0])?.focus();
}

const actions = {
  a: () => judge("accept"),
  x: () => judge("reject"),
  c: () => startCorrecting(),
  n: next,
  u: undo,
  g: () => {
    leftBySaving();
    part("layout").ariaPressed = isGrid = !isGrid;
    pass([]);
  },
  s: () => {
    const all = tiles().every((box) => box.checked);
    for (const box of tiles()) box.checked = !all;
  },
  ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((index) => [index + 1, () => changeRole(index)])),
};
const arrows = { ArrowLeft: () => -1, ArrowRight: () => 1, ArrowUp: (columns) => -columns, ArrowDown: (columns) => columns };

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) {
    if (hasTyping()) sayDiscarded(field.value);
    stopCorrecting();
  }
  const action = isGrid && arrows[event.key] ? () => moveFocus(arrows[event.key]) : actions[keyOf(event)];
  if (!action || !isShortcut(event) || (event.repeat && !arrows[event.key])) return;
  event.preventDefault();
  action();
});
// A double click's second half would judge a line that no one has looked at.
document.addEventListener("click", ({ target, detail }) => detail < 2 && actions[target.closest("[data-shortcut]")?.dataset.shortcut]?.());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  saveCorrection();
});
addEventListener("beforeunload", (event) => hasTyping() && event.preventDefault());
upcoming.addEventListener("change", show);
saved.addEventListener("undone", ({ detail }) => bringBack(detail.filter(({ state }) => state === wantedState)));
saved.addEventListener("lines", ({ detail }) => drop((line) => detail.some(({ id, state }) => id === line.id && state !== wantedState)));
saved.addEventListener("gone", ({ detail }) => drop(({ id }) => detail.includes(id)));
// What a teammate has dealt with leaves the queue. The line on screen stays, or a key could hit the wrong one.
document.querySelector("[data-region=recent]").addEventListener("region-changed", ({ target }) => {
  revisions = JSON.parse(target.firstElementChild.dataset.key);
  if (!isGrid) drop((line) => line !== current() && isStale(line));
  show();
});
show();
