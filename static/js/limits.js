// @ts-nocheck
// The form for reading a part of a video. While it is open, a drag over the picture sets the region.

const [form, opener, outline] = ["limits", "open-limits", "region"].map((id) => document.getElementById(id));
const picture = outline.ownerSVGElement;
const { width, height } = picture.viewBox.baseVal;
const sides = ["left", "top", "right", "bottom"].map((name) => form.elements[name]);
let corner = null;

function draw() {
  const [left, top, right, bottom] = sides.map((side, index) => side.valueAsNumber / 100 * (index % 2 ? height : width) || 0);
  const box = { x: left, y: top, width: Math.max(right - left, 0), height: Math.max(bottom - top, 0) };
  for (const [name, value] of Object.entries(box)) outline.setAttribute(name, value);
}

function inPercent({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
  return [x / width, y / height].map((share) => Math.round(100 * Math.min(Math.max(share, 0), 1)));
}

opener.addEventListener("click", () => {
  form.hidden = !form.hidden;
  opener.ariaExpanded = !form.hidden;
  picture.classList.toggle("choosing", !form.hidden);
  dispatchEvent(new Event("resize"));
  draw();
});
picture.addEventListener("pointerdown", (event) => {
  if (form.hidden) return;
  corner = inPercent(event);
  picture.setPointerCapture(event.pointerId);
});
picture.addEventListener("pointermove", (event) => {
  if (form.hidden || !picture.hasPointerCapture(event.pointerId)) return;
  const here = inPercent(event);
  sides.forEach((side, index) => { side.value = (index < 2 ? Math.min : Math.max)(corner[index % 2], here[index % 2]); });
  draw();
});
form.addEventListener("input", draw);
