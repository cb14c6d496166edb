// @ts-nocheck
// A row of bars for each role, with the spans that are unread or lost. A click or a drag seeks.

import { clock, follow, page, roleBoxes, seek } from "./tracks.js";

const [ROW, RULER, LABELS, EDGE] = [20, 22, 70, 12]; // pixels
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400]; // seconds
const [NARROWEST, FRAME] = [5, 0.04]; // seconds
const ZOOM = 2.5;
const canvas = document.getElementById("timeline");
const spans = document.querySelector("[data-region=spans]");
const pen = canvas.getContext("2d");
const backdrop = document.createElement("canvas"); // all but the playhead, which moves at every frame
const view = { first: 0, seconds: Infinity };
let [rows, total, ink] = [[], 1, ""];

const seconds = () => Math.min(view.seconds, total);
const xOf = (time) => LABELS + (time - view.first) / seconds() * (canvas.clientWidth - LABELS - EDGE);
const timeOf = (x) => view.first + (x - LABELS) / (canvas.clientWidth - LABELS - EDGE) * seconds();

// A canvas cannot resolve light-dark(), but an element can.
function colour(name) {
  canvas.style.color = `var(--${name})`;
  return getComputedStyle(canvas).color;
}

function layOut() {
  const { read, lost } = JSON.parse(spans.firstElementChild.dataset.key);
  total = Math.max(Number(canvas.dataset.duration), read.at(-1)[1], lost.at(-1)?.[1] ?? 0, 0.1);
  view.first = Math.max(Math.min(view.first, total - seconds()), 0);
  rows = roleBoxes.map((box) => box.value).filter((role) => page.tracks.some((track) => track.role === role));
  const [width, height] = [canvas.clientWidth, RULER + ROW * Math.max(rows.length, 1) + 8];
  canvas.style.height = `${height}px`;
  for (const each of [canvas, backdrop]) Object.assign(each, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const back = backdrop.getContext("2d");
  back.scale(devicePixelRatio, devicePixelRatio);
  back.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  const bar = (start, end, top, tall) => {
    const [left, right] = [Math.max(xOf(start), LABELS), Math.min(xOf(end), width - EDGE)];
    if (right > left) back.fillRect(left, top, Math.max(right - left - 1, 1), tall);
  };
  back.fillStyle = colour("sunken");
  for (const span of read) bar(...span, RULER, height - RULER - 6);
  rows.forEach((role, index) => {
    back.fillStyle = colour(role);
    back.fillText(role[0].toUpperCase() + role.slice(1), EDGE, RULER + ROW * index + 15);
    back.globalAlpha = 0.6; // so that lines which overlap can be told apart
    for (const track of page.tracks) {
      if (track.role === role) bar(track.start, track.end, RULER + ROW * index + 4, ROW - 6);
    }
    back.globalAlpha = 1;
  });
  back.fillStyle = colour("bad");
  back.globalAlpha = 0.45;
  for (const span of lost) bar(...span, RULER, height - RULER - 6);
  back.globalAlpha = 1;
  back.fillStyle = colour("muted");
  const step = TICKS.find((tick) => xOf(tick) - xOf(0) > 70) ?? TICKS.at(-1);
  for (let time = Math.ceil(view.first / step) * step; xOf(time) < width - 45; time += step) {
    back.fillRect(xOf(time), 6, 1, RULER - 8);
    back.fillText(clock(time), xOf(time) + 4, 16);
  }
  ink = colour("ink");
  drawPlayhead();
}

function drawPlayhead() {
  Object.assign(canvas, { ariaValueNow: page.time, ariaValueMax: total, ariaValueText: clock(page.time) });
  pen.clearRect(0, 0, canvas.width, canvas.height);
  if (backdrop.width) pen.drawImage(backdrop, 0, 0);
  pen.fillStyle = ink;
  pen.fillRect((xOf(page.time) - 1) * devicePixelRatio, 0, 2 * devicePixelRatio, canvas.height);
}

function keepUp() {
  if (seconds() === total || (page.time >= view.first && page.time <= view.first + seconds())) return drawPlayhead();
  view.first = page.time - seconds() / 10;
  layOut();
}

function point({ offsetX, offsetY, buttons }) {
  const time = Math.min(Math.max(timeOf(offsetX), view.first), view.first + seconds());
  const role = rows[Math.floor((offsetY - RULER) / ROW)];
  const under = page.tracks.filter((track) => track.role === role && track.start <= time && time < track.end);
  canvas.title = [clock(time), ...under.map(({ text }) => text)].join("\n");
  if (buttons === 1) seek(time);
}

for (const button of document.querySelectorAll("[data-span]")) {
  button.addEventListener("click", () => {
    const wanted = Math.max(seconds() * (button.dataset.span === "wider" ? ZOOM : 1 / ZOOM), NARROWEST);
    Object.assign(view, { seconds: wanted < total ? wanted : Infinity, first: page.time - wanted / 2 });
    layOut();
  });
}
canvas.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!way) return;
  event.preventDefault();
  seek(Math.min(Math.max(page.time + way * (event.shiftKey ? FRAME : 1), 0), total));
});
canvas.addEventListener("pointerdown", point);
canvas.addEventListener("pointermove", point);
spans.addEventListener("region-changed", layOut);
addEventListener("resize", layOut);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", layOut);
follow(layOut, "tracks");
page.addEventListener("time", keepUp);
