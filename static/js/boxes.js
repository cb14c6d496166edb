// @ts-nocheck
// Moving, resizing and drawing a box on the picture or the video.

const HANDLE = 6; // pixels
const SVG = "http://www.w3.org/2000/svg";
const viewer = document.querySelector(".viewer");
const layer = Object.assign(document.createElementNS(SVG, "g"), { id: "handles" });
const surface = () => viewer.querySelector("svg.overlay");
const [plus, minus] = [1, -1].map((sign) => (a, b) => [a[0] + sign * b[0], a[1] + sign * b[1]]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1];
let held = null; // the corners that have handles, and what to tell of a change
let isDragging = false;

function paint(corners) {
  const shape = (name, attributes) => {
    const element = document.createElementNS(SVG, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  };
  const r = HANDLE / (surface()?.getScreenCTM()?.a || 1);
  layer.replaceChildren(...corners ? [shape("polygon", { points: corners.join(" ") }), ...corners.map(([cx, cy]) => shape("circle", { cx, cy, r }))] : []);
  if (layer.parentNode !== surface()) surface()?.append(layer);
}

function pointOf({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(surface().getScreenCTM().inverse());
  const { width, height } = surface().viewBox.baseVal;
  return [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)];
}

// The rectangle between two points whose first side runs `along`.
function between(one, other, along) {
  const down = [-along[1], along[0]];
  const [[left, right], [top, bottom]] = [along, down].map((axis) => [dot(one, axis), dot(other, axis)].sort((a, b) => a - b));
  return [[left, top], [right, top], [right, bottom], [left, bottom]].map(([u, v]) => [u * along[0] + v * down[0], u * along[1] + v * down[1]]);
}

function drag(event, cornersFor, finish) {
  event.preventDefault();
  const [start, ended] = [pointOf(event), new AbortController()];
  let corners = null;
  isDragging = true;
  addEventListener("pointermove", (move) => {
    if (corners || Math.hypot(move.clientX - event.clientX, move.clientY - event.clientY) > 2) paint(corners = cornersFor(start, pointOf(move)));
  }, ended);
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      ended.abort();
      isDragging = false;
      if (corners && type === "pointerup") finish(corners);
      else paint(held?.corners);
    }, ended);
  }
}

export function hold(corners, onChange) {
  held = corners && { corners, onChange };
  if (!isDragging) paint(corners);
}

export function offerDrawing(button, onDrawn) {
  const arm = (isArmed) => {
    button.ariaPressed = isArmed;
    surface()?.classList.toggle("drawing", isArmed);
  };
  button.addEventListener("click", () => arm(button.ariaPressed !== "true"));
  viewer.addEventListener("region-changed", () => arm(button.ariaPressed === "true"));
  viewer.addEventListener("pointerdown", (event) => {
    if (!event.target.matches(".drawing")) return;
    drag(event, (start, now) => between(start, now, [1, 0]), (corners) => {
      arm(false);
      onDrawn(corners);
    });
  });
}

layer.addEventListener("pointerdown", (event) => {
  const { corners, onChange } = held;
  const index = [...layer.children].indexOf(event.target) - 1;
  const run = minus(corners[1], corners[0]);
  const along = run.map((part) => part / Math.hypot(...run));
  const moved = (start, now) => corners.map((corner) => plus(corner, minus(now, start)));
  drag(event, index < 0 ? moved : (start, now) => between(corners[(index + 2) % 4], moved(start, now)[index], along), onChange);
});
for (const type of ["region-changed", "click", "wheel"]) viewer.addEventListener(type, () => isDragging || paint(held?.corners));
