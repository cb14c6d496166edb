// The review queue: one line at a time, or a grid of them. A verdict moves on at once, and is saved behind it.

import { fromTemplate } from "./dialogs.js";
import { correct, isShortcut, readBox, revisionOf, save, saved, undo } from "./saving.js";

const [TILES, AHEAD] = [24, 3];
const part = (id) => document.getElementById(id);
const [queue, item, grid, nothing, form] = ["queue", "item", "grid", "nothing", "correction"].map(part);
const wantedState = new URLSearchParams(location.search).get("state") || "pending";
const pictures = new Map(); // by address, loaded before they are needed
let lines = []; // the first is on screen
let [cursor, loading, exhausted, trouble, isGrid] = ["", false, false, "", false];
const given = new Set(); // ids; a line whose place in the order changes must not come twice

function picture(address, alt) {
  if (!pictures.has(address)) pictures.set(address, Object.assign(new Image(), { src: address, alt }));
  if (pictures.size > 4 * TILES) pictures.delete(pictures.keys().next().value);
  return pictures.get(address);
}

const crop = (line) => picture(line.crop, "The line, enlarged");
const around = (line) => picture(`${line.crop}&around`, "The line in its picture");
const percent = (line) => `${Math.round(100 * (line.confidence ?? 0))}%`;
const tiles = () => [...grid.querySelectorAll("input")];

async function topUp() {
  if (loading || exhausted || trouble || lines.length > TILES) return;
  loading = true;
  const query = new URLSearchParams(location.search);
  query.set("after", cursor);
  const reply = await fetch(`${queue.dataset.url}?${query}`).then((answer) => answer.json()).catch(() => ({}));
  const fresh = reply.lines ?? [];
  trouble = reply.lines ? "" : reply.error ?? "The server did not answer. Press N to try again.";
  [loading, exhausted, cursor] = [false, reply.lines?.length === 0, fresh.at(-1)?.cursor ?? cursor];
  lines.push(...fresh.filter(({ id }) => !given.has(id)));
  for (const { id } of fresh) given.add(id);
  show();
}

function showItem(line) {
  const standing = part("item-standing");
  Object.assign(standing, { textContent: line.standing, className: `badge ${line.state}` });
  Object.assign(part("item-where"), { textContent: line.where, href: line.address });
  part("item-confidence").textContent = line.state === "missed" ? `verifier ${Math.round(100 * line.verifier_score)}%` : `confidence ${percent(line)}`;
  part("item-text").innerHTML = line.html; // escaped by the server
  part("item-crop").replaceChildren(crop(line));
  part("item-around").replaceChildren(around(line));
  part("item-roles").hidden = !line.role;
  for (const button of part("item-roles").children) button.ariaPressed = button.value === line.role;
  for (const next of lines.slice(1, 1 + AHEAD)) [crop, around].forEach((load) => load(next));
}

function showGrid() {
  const holder = grid.querySelector(".tiles");
  const present = new Map([...holder.children].map((tile) => [tile.line, tile]));
  const wanted = lines.slice(0, TILES).map((line) => {
    if (present.has(line)) return present.get(line);
    const tile = Object.assign(fromTemplate("tile"), { line, title: line.where });
    tile.querySelector(".text").innerHTML = line.html;
    tile.querySelector("small").textContent = percent(line);
    return tile;
  });
  for (const tile of present.values()) if (!wanted.includes(tile)) tile.remove();
  wanted.forEach((tile, index) => {
    tile.querySelector(".crop").replaceChildren(crop(tile.line));
    if (holder.children[index] !== tile) holder.insertBefore(tile, holder.children[index] ?? null);
  });
}

function show() {
  [item.hidden, grid.hidden, nothing.hidden] = [!lines.length || isGrid, !lines.length || !isGrid, lines.length > 0];
  const words = trouble ? ["The queue could not be loaded", trouble] : ["Nothing more to review", "Change the filters, or press N to see again what you passed over."];
  [nothing.firstElementChild.textContent, nothing.lastElementChild.textContent] = trouble || exhausted ? words : ["Loading…", ""];
  if (lines.length) (isGrid ? showGrid : showItem)(lines[0]);
  topUp();
}

function pass(gone) {
  lines = lines.filter((line) => !gone.includes(line));
  stopCorrecting();
  show();
  if (isGrid) tiles()[0]?.focus();
}

// A line whose change was not saved comes back, unless that was because someone else dealt with it.
async function leave(gone, saving) {
  const settled = new Set();
  const note = ({ detail }) => detail.forEach(({ id }) => settled.add(id));
  saved.addEventListener("lines", note);
  pass(gone);
  await saving;
  saved.removeEventListener("lines", note);
  bringBack(gone.filter(({ id }) => !settled.has(id)));
}

function bringBack(returning) {
  if (!returning.length) return;
  const others = lines.filter((line) => !returning.some(({ id }) => id === line.id));
  lines = others.toSpliced(form.hidden ? 0 : 1, 0, ...returning); // not in place of a line that is being typed
  show();
}

function judge(verdict) {
  const chosen = isGrid ? tiles().filter((box) => box.checked).map((box) => box.closest("label").line) : lines.slice(0, 1);
  if (!chosen.length) return;
  if (!isGrid && verdict === "accept" && !chosen[0].text) return void startCorrecting();
  const what = `${verdict}ed ${chosen.length === 1 ? `“${chosen[0].text}”` : `${chosen.length} lines`}`;
  leave(chosen, save("revise", chosen.map((line) => [line, { verdict }]), what));
}

async function startCorrecting() {
  const [line] = lines;
  if (isGrid || !line) return;
  const field = form.elements.text;
  [form.hidden, part("item-text").hidden, field.value] = [false, true, line.text];
  field.focus();
  const doubt = part("item-text").querySelector("mark");
  if (doubt) { // typing replaces the first doubtful character
    const before = new Range();
    before.setStart(doubt.parentNode, 0);
    before.setEndBefore(doubt);
    field.setSelectionRange(before.toString().length, before.toString().length + doubt.textContent.length);
  }
  const read = line.text ? "" : await readBox(line);
  if (lines[0] === line && !field.value) field.value = read;
}

function stopCorrecting() {
  if (!form.hidden) queue.focus({ preventScroll: true });
  [form.hidden, part("item-text").hidden] = [true, false];
}

function changeRole(index) {
  const [line, role] = [lines[0], part("item-roles").children[index].value];
  if (isGrid || !line?.role) return;
  save("revise", [[line, { role }]], `role ${role}`).then((changed) => {
    if (changed && lines[0] === line) Object.assign(line, { role }) && show();
  });
}

function next() {
  if (lines.length) return pass(lines.slice(0, isGrid ? TILES : 1));
  [cursor, exhausted, trouble] = ["", false, ""];
  given.clear();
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
  c: startCorrecting,
  n: next,
  u: undo,
  g: () => {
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
  if (event.key === "Escape") stopCorrecting();
  const action = isGrid && arrows[event.key] ? () => moveFocus(arrows[event.key]) : actions[event.key.toLowerCase()];
  if (!action || !isShortcut(event) || (event.repeat && !arrows[event.key])) return;
  event.preventDefault();
  action();
});
document.addEventListener("click", ({ target }) => actions[target.closest("[data-shortcut]")?.dataset.shortcut]?.());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  leave([lines[0]], correct(lines[0], form.elements.text.value));
});
saved.addEventListener("undone", ({ detail }) => bringBack(detail.filter(({ state }) => state === wantedState)));
saved.addEventListener("lines", ({ detail }) => {
  const elsewhere = (line) => detail.some(({ id, state }) => id === line.id && state !== wantedState);
  if (lines.some(elsewhere) && form.hidden) pass(lines.filter(elsewhere));
});
// What a teammate has dealt with leaves the queue. The line on screen stays, or a key could hit the wrong one.
document.querySelector("[data-region=recent]").addEventListener("region-changed", ({ target }) => {
  const revisions = JSON.parse(target.firstElementChild.dataset.key);
  const isStale = (line) => revisions[line.id] > revisionOf(line);
  if (!isGrid) lines = lines.filter((line, index) => index === 0 || !isStale(line));
  for (const tile of grid.querySelectorAll(".tile")) tile.classList.toggle("stale", isStale(tile.line));
  show();
  if (!isGrid && lines.length && isStale(lines[0])) part("item-standing").textContent = "Just changed by a teammate";
});
show();
