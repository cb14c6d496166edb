// @ts-nocheck
// Sends a form[data-send] with its files, and shows the answer. The server's side is webapp/pages/ml/uploads.py.

import { postFiles } from "./requests.js";

function body(form) {
  const data = new FormData(form);
  const input = [...form.querySelectorAll("[type=file]")].find(({ files }) => files.length);
  const files = [...input?.files ?? []];
  if (input?.multiple) {
    // Many files go end to end, since a request holds only so many parts.
    const listing = files.map((file) => [file.webkitRelativePath || file.name, file.size]);
    data.append("listing", new Blob([JSON.stringify(listing)]), "listing");
    data.append("file", new Blob(files), listing[0][0].split("/")[0]);
  } else if (input) {
    data.append("file", files[0]);
  }
  if (input && form.dataset.send === "at-once") input.value = "";
  return data;
}

async function send(form) {
  const [bar, problem] = [form.querySelector("progress"), form.querySelector(".problem")];
  [form.ariaBusy, bar.hidden, bar.value, problem.hidden] = ["true", false, 0, true];
  const request = await postFiles(form.action, body(form), (share) => { bar.value = 0.9 * share; });
  const { url, html, error } = request.response ?? {};
  if (url) return location.assign(url);
  [form.ariaBusy, bar.hidden, problem.hidden] = ["false", true, Boolean(html)];
  problem.textContent = error ?? "It was not sent. Check the connection and that you are logged in, and try again.";
  if (html) form.querySelector("output").innerHTML = html;
}

for (const form of document.querySelectorAll("form[data-send]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (form.ariaBusy !== "true") send(form);
  });
  form.addEventListener("change", ({ target }) => {
    if (target.dataset.fills) form.elements[target.dataset.fills].value = target.value;
    if (target.files?.length && form.dataset.send === "at-once") form.requestSubmit();
  });
  if (form.dataset.send !== "at-once") continue;
  for (const type of ["dragover", "dragleave", "drop"]) {
    form.addEventListener(type, (event) => {
      event.preventDefault();
      form.classList.toggle("dropping", type === "dragover");
      if (type !== "drop" || !event.dataTransfer.files.length) return;
      form.querySelector("[type=file]").files = event.dataTransfer.files;
      form.requestSubmit();
    });
  }
}
