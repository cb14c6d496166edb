// Keeps the boxes on the picture in step with the frame that is on screen.

import { clock, follow, page, seek, setTime, showing } from "./tracks.js";

const [layer, unplayable, readout] = ["boxes", "unplayable", "clock"].map((id) => document.getElementById(id));
const holder = document.querySelector("[data-region=player]");
let source = null;

function shiftAt(path, time) {
  const next = path.findIndex(([at]) => at > time);
  if (next <= 0) return path.at(next)?.slice(1) ?? [0, 0];
  const [[from, ...before], [to, ...after]] = path.slice(next - 1);
  return before.map((value, axis) => value + (after[axis] - value) * (time - from) / (to - from));
}

function draw() {
  readout.textContent = clock(page.time, 2);
  layer.replaceChildren(...showing().map(({ points, path, role }) => {
    const box = document.createElementNS(layer.namespaceURI, "polygon");
    box.setAttribute("points", points);
    box.setAttribute("transform", `translate(${shiftAt(path, page.time)})`);
    box.dataset.role = role;
    return box;
  }));
}

// The player comes late if a copy is being made, and is replaced when a copy takes the original's place.
function adopt() {
  const video = holder.querySelector("video");
  if (!video || video === source) return;
  source = video;
  const watch = (_, frame) => {
    if (frame) setTime(Math.max(frame.mediaTime - Number(video.dataset.origin), 0));
    video.requestVideoFrameCallback(watch);
  };
  const check = () => { unplayable.hidden = !video.error; };
  video.addEventListener("error", check);
  check();
  watch();
  if (page.time) seek(page.time);
}

holder.addEventListener("region-changed", adopt);
adopt();
follow(draw, "time", "tracks");
