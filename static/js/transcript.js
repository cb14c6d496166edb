// @ts-nocheck
// The list of lines: a click seeks, the lines on screen are marked, and the roles can be switched off.

import { follow, page, roleBoxes, seek, showing } from "./tracks.js";

const list = document.querySelector(".tracks");
let marked = [];

function count() {
  const total = page.all.length;
  document.getElementById("line-count").textContent = total ? `${total.toLocaleString()} line${total === 1 ? "" : "s"}` : "Text";
  for (const box of roleBoxes) {
    const number = page.all.filter(({ role }) => role === box.value).length;
    box.parentElement.hidden = number === 0;
    box.parentElement.querySelector("small").textContent = number.toLocaleString();
  }
}

// Scrolls only the list, and not while someone is pointing at it.
function mark() {
  const rows = showing().map(({ row }) => row);
  const fresh = rows.findLast((row) => !marked.includes(row));
  for (const row of marked) row.classList.remove("chosen");
  for (const row of rows) row.classList.add("chosen");
  marked = rows;
  if (!fresh || list.matches(":hover")) return;
  const [box, frame] = [fresh.getBoundingClientRect(), list.getBoundingClientRect()];
  if (box.top < frame.top || box.bottom > frame.bottom) list.scrollBy(0, box.top - frame.top - frame.height / 3);
}

list.addEventListener("click", ({ target }) => {
  const row = target.closest("li");
  if (row) seek(Number(row.dataset.start));
});
list.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
  const track = page.tracks[page.tracks.findIndex(({ row }) => row === event.target) + step];
  if (!track) return;
  event.preventDefault();
  track.row.focus();
  seek(track.start);
});
document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-shown-roles]");
  if (link) link.search = new URLSearchParams(roleBoxes.filter((box) => box.checked).map((box) => ["role", box.value]));
});
follow(count, "tracks");
follow(mark, "time", "tracks");
