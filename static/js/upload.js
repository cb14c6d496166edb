// @ts-nocheck
// Sends files a few at a time, and says what became of each one that was not simply added.

import { postFiles } from "./requests.js";
import { onFiles } from "./sources.js";

const AT_ONCE = 3;
const panel = document.getElementById("uploads");
const [list, bar] = [panel.querySelector("ul"), panel.querySelector("progress")];
const [summary, again, dismiss] = ["summary", "again", "dismiss"].map((id) => document.getElementById(`upload-${id}`));
let uploads = []; // each has a state: waiting, sending, added, known, refused or interrupted

const inState = (...states) => uploads.filter(({ state }) => states.includes(state));
const busy = () => inState("waiting", "sending").length > 0;

function show() {
  const counts = [
    [inState("added").length, "added"],
    [inState("known").length, "already here"],
    [inState("refused").length, "refused"],
    [inState("interrupted").length, "not sent"],
    [inState("waiting", "sending").length, "to go"],
  ];
  summary.textContent = counts.filter(([count]) => count).map(([count, label]) => `${count} ${label}`).join(" · ");
  bar.max = uploads.length || 1;
  bar.value = uploads.reduce((total, { share }) => total + share, 0);
  bar.hidden = !busy();
  dismiss.hidden = busy();
  again.hidden = inState("interrupted").length === 0;
  panel.hidden = uploads.length === 0;
}

function finish(upload, state, ...message) {
  Object.assign(upload, { state, share: 1 });
  if (message.length) {
    const name = Object.assign(document.createElement("b"), { textContent: upload.name });
    upload.row = Object.assign(document.createElement("li"), { className: state === "known" ? "" : "problem" });
    upload.row.append(name, " ", ...message);
    list.append(upload.row);
  }
}

function answered(upload, { status, response }) {
  if (response?.new) {
    finish(upload, "added");
  } else if (response?.url) {
    const link = Object.assign(document.createElement("a"), { href: response.url, textContent: response.name });
    finish(upload, "known", "Already in the library as ", link, ".");
  } else if (response?.error) {
    finish(upload, status >= 500 ? "interrupted" : "refused", response.error);
  } else if (status === 0) {
    finish(upload, "interrupted", "The connection was lost, or the file could not be read from your disk.");
  } else if (status >= 500) {
    finish(upload, "interrupted", "The server could not store the file. Its log has the cause.");
  } else {
    finish(upload, "interrupted", "You are logged out, or may no longer upload here. Load the page again.");
  }
}

async function send(upload) {
  upload.state = "sending";
  const body = new FormData();
  body.append("name", upload.name);
  body.append("file", upload.file, "upload");
  const request = await postFiles(panel.dataset.url, body, (share) => {
    upload.share = 0.9 * share;
    show();
  });
  answered(upload, request);
  sendNext();
}

function sendNext() {
  inState("waiting").slice(0, AT_ONCE - inState("sending").length).forEach(send);
  show();
}

onFiles((files) => {
  for (const { file, name } of files) {
    const upload = { file, name, state: "waiting", share: 0 };
    uploads.push(upload);
    if (!file) finish(upload, "refused", "The browser could not read it from your disk.");
    else if (file.size > Number(panel.dataset.maxBytes)) finish(upload, "refused", panel.dataset.tooLarge);
  }
  sendNext();
});

again.addEventListener("click", () => {
  for (const upload of inState("interrupted")) {
    upload.row.remove();
    Object.assign(upload, { state: "waiting", share: 0 });
  }
  sendNext();
});
dismiss.addEventListener("click", () => {
  uploads = [];
  list.replaceChildren();
  show();
});
addEventListener("beforeunload", (event) => {
  if (busy()) event.preventDefault();
});
// Opening a result would end the uploads that are still to go, so it opens beside them.
document.addEventListener("click", ({ target }) => {
  const card = target.closest(".card a");
  if (card) card.target = busy() ? "_blank" : "";
});
