// @ts-nocheck
// What the parts of a video's page share: the tracks, which are read from the transcript, and the time.
// `page` sends "tracks" when they or the chosen roles change, and "time" when the picture does.

export const page = Object.assign(new EventTarget(), { tracks: [], time: 0 });
export const roleBoxes = [...document.querySelectorAll(".roles input")];
const parsed = new WeakMap();

function parse(row) {
  const { role, start, end, points, path } = row.dataset;
  const text = row.querySelector(".text").textContent;
  return { row, role, text, points, start: Number(start), end: Number(end), path: JSON.parse(path) };
}

function collect() {
  const chosen = new Set(roleBoxes.filter((box) => box.checked).map((box) => box.value));
  page.all = [...document.querySelectorAll(".tracks li")].map((row) => parsed.get(row) ?? parsed.set(row, parse(row)).get(row));
  page.tracks = page.all.filter(({ role }) => chosen.has(role));
  for (const { row, role } of page.all) row.hidden = !chosen.has(role);
  page.dispatchEvent(new Event("tracks"));
}

// Times are rounded to the millisecond, so a frame's own time may fall just short of its line's start.
const ROUNDING = 0.001;
export const showing = () => page.tracks.filter(({ start, end }) => start <= page.time + ROUNDING && page.time + ROUNDING < end);

// How far a moving line's box is from where it is stored.
export function shiftAt(path, time) {
  const next = path.findIndex(([at]) => at > time);
  if (next <= 0) return path.at(next)?.slice(1) ?? [0, 0];
  const [[from, ...before], [to, ...after]] = path.slice(next - 1);
  return before.map((value, axis) => value + (after[axis] - value) * (time - from) / (to - from));
}

export function setTime(time) {
  page.time = time;
  page.dispatchEvent(new Event("time"));
}

export function seek(time) {
  const video = document.querySelector("video");
  if (video) video.currentTime = Number(video.dataset.origin) + time + 2 * ROUNDING;
  setTime(time);
}

export function clock(seconds, decimals = 0) {
  const stamp = new Date(Math.round(seconds * 1000)).toISOString().slice(11, decimals ? 20 + decimals : 19);
  return stamp.replace(/^00:0?|^0/, "");
}

// Calls `draw` now, and at each of these events.
export function follow(draw, ...events) {
  for (const type of events) page.addEventListener(type, draw);
  draw();
}

for (const box of roleBoxes) box.addEventListener("change", collect);
document.querySelector(".tracks").addEventListener("region-changed", collect);
collect();
