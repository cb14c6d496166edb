// @ts-nocheck
// Zoom and pan for the picture: buttons, keys, Ctrl+wheel, pinch and drag.

const STEP = 1.4;
const MOST = 16;
const MOST_FITTED = 3;
const LEGIBLE = 22; // pixels
const LONG = 3; // a picture this many times as high as wide is fitted by its width
const viewport = document.querySelector(".viewport");
const level = document.getElementById("zoom-level");
let chosen = null; // null while the picture fits the viewport
let zoom = 1;
let spread = 0;

function draw() {
  const sheet = viewport.querySelector(".sheet");
  if (!sheet) return;
  const [width, height] = [Number(sheet.dataset.width), Number(sheet.dataset.height)];
  const [across, down] = [(viewport.offsetWidth - 20) / width, (viewport.offsetHeight - 20) / height];
  const fit = Math.min(across, height > LONG * width ? 1 : down, MOST_FITTED);
  zoom = Math.min(Math.max(chosen ?? fit, Math.min(across, down, 1) / 2), MOST);
  sheet.style.width = `${width * zoom}px`;
  sheet.style.height = `${height * zoom}px`;
  sheet.style.setProperty("--zoom", zoom);
  level.value = `${Math.round(zoom * 100)}%`;
}

// The point under (x, y) stays there.
function zoomBy(factor, x, y) {
  const sheet = viewport.querySelector(".sheet");
  if (!sheet) return;
  const frame = viewport.getBoundingClientRect();
  x ??= frame.left + frame.width / 2;
  y ??= frame.top + frame.height / 2;
  const before = sheet.getBoundingClientRect();
  chosen = zoom * factor;
  draw();
  const after = sheet.getBoundingClientRect();
  viewport.scrollBy(
    after.left + (x - before.left) * after.width / before.width - x,
    after.top + (y - before.top) * after.height / before.height - y,
  );
}

const actions = {
  in: () => zoomBy(STEP),
  out: () => zoomBy(1 / STEP),
  fit: () => {
    chosen = null;
    draw();
  },
};
const keys = { "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.fit };

for (const button of document.querySelectorAll("[data-zoom]")) {
  button.addEventListener("click", actions[button.dataset.zoom]);
}
document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.target.matches("textarea, input:not([type=checkbox])")) keys[event.key]?.();
});
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(Math.min(Math.max(Math.exp(-event.deltaY / 100), 1 / STEP), STEP), event.clientX, event.clientY);
}, { passive: false });

function pinch(event) {
  if (event.touches.length !== 2) return;
  event.preventDefault();
  const [a, b] = event.touches;
  const now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  if (event.type === "touchmove") zoomBy(now / spread, (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
  spread = now;
}
viewport.addEventListener("touchstart", pinch, { passive: false });
viewport.addEventListener("touchmove", pinch, { passive: false });

// Dragging the picture pans it. Dragging its text selects.
viewport.addEventListener("mousedown", (event) => {
  if (event.button !== 0 || !event.target.closest(".sheet") || event.target.closest(".found")) return;
  event.preventDefault();
  getSelection().removeAllRanges();
  const released = new AbortController();
  addEventListener("mousemove", (move) => viewport.scrollBy(-move.movementX, -move.movementY), released);
  addEventListener("mouseup", () => released.abort(), released);
});

// A search hit may be small print.
viewport.addEventListener("show-line", ({ target }) => {
  const { height, width } = target.getBoundingClientRect();
  const factor = Math.min(LEGIBLE / Math.min(height, width), 0.9 * viewport.clientWidth / width);
  if (factor > 1) zoomBy(factor);
});
viewport.addEventListener("region-changed", draw);
new ResizeObserver(draw).observe(viewport, { box: "border-box" });
