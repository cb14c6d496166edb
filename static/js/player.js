// @ts-nocheck
// Plays the video, and keeps the boxes on it in step with the frame that is on screen.

import { clock, follow, page, seek, setTime, shiftAt, showing } from "./tracks.js";

const [layer, unplayable, readout, play, mute] = ["boxes", "unplayable", "clock", "play", "mute"].map((id) => document.getElementById(id));
const holder = document.querySelector("[data-region=player]");
let source = null;

function draw() {
  readout.textContent = clock(page.time, 2);
  layer.replaceChildren(...showing().map(({ points, path, role, row }) => {
    const box = document.createElementNS(layer.namespaceURI, "polygon");
    box.setAttribute("points", points);
    box.setAttribute("transform", `translate(${shiftAt(path, page.time)})`);
    Object.assign(box.dataset, { role, line: row.dataset.line }, "entry" in row.dataset && { entry: "" });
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
  const show = () => {
    unplayable.hidden = !video.error;
    [play.ariaPressed, mute.ariaPressed] = [!video.paused, video.muted];
  };
  for (const type of ["error", "play", "pause", "volumechange"]) video.addEventListener(type, show);
  video.addEventListener("click", toggle);
  show();
  watch();
  if (page.time) seek(page.time);
}

function toggle() {
  if (source?.paused) source.play().catch(() => {}); // a pause may come before it starts
  else source?.pause();
}

play.addEventListener("click", toggle);
mute.addEventListener("click", () => { if (source) source.muted = !source.muted; });
document.addEventListener("keydown", (event) => {
  if (event.key !== " " || event.target.closest("input, textarea, select, button, summary")) return;
  event.preventDefault();
  toggle();
});
holder.addEventListener("region-changed", adopt);
addEventListener("reconnected", () => {
  if (!source?.error) return;
  source.addEventListener("loadedmetadata", () => {
    unplayable.hidden = true;
    seek(page.time);
  }, { once: true });
  source.load();
});
adopt();
follow(draw, "time", "tracks");
