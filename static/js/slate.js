// @ts-nocheck
// A box to draw a letter in. After each stroke the drawing is sent as its form's file.

const PAUSE_MS = 350;
const canvas = document.querySelector(".slate");
const [form, pen] = [canvas.closest("form"), canvas.getContext("2d")];
let timer;

function clear() {
  Object.assign(pen, { fillStyle: "white", lineWidth: 18, lineCap: "round", lineJoin: "round" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
}

function drawTo({ offsetX, offsetY }) {
  pen.lineTo(offsetX, offsetY);
  pen.stroke();
}

function send() {
  if (form.ariaBusy === "true") {
    timer = setTimeout(send, PAUSE_MS);
    return;
  }
  canvas.toBlob((blob) => {
    const files = new DataTransfer();
    files.items.add(new File([blob], "letter.png"));
    form.querySelector("[type=file]").files = files.files;
    form.requestSubmit();
  });
}

canvas.addEventListener("pointerdown", (event) => {
  clearTimeout(timer);
  canvas.setPointerCapture(event.pointerId);
  pen.beginPath();
  drawTo(event);
});
canvas.addEventListener("pointermove", (event) => canvas.hasPointerCapture(event.pointerId) && drawTo(event));
canvas.addEventListener("pointerup", () => { timer = setTimeout(send, PAUSE_MS); });
form.addEventListener("reset", clear);
clear();
