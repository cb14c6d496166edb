// @ts-nocheck
// The two questions that saving may raise: whose change stands, and whether to make a fix elsewhere too.

import { isTextField } from "./keys.js";
import { fromTemplate } from "./tray.js";

const [conflict, preview] = ["conflict", "preview"].map((id) => document.getElementById(id));

function fill(row, texts) {
  for (const [selector, text] of Object.entries(texts)) row.querySelector(selector).textContent = text;
  return row;
}

// `mine` describes what this person wanted for a line. True if that is to stand.
// It may come up while they type on, so it takes the focus from no field, and no plain key answers it.
export function settleConflict(lines, mine) {
  conflict.querySelector("ul").replaceChildren(...lines.map((line) => {
    const [last] = line.history;
    const theirs = ["rejected", "removed"].includes(line.state) ? line.standing : [line.text, last?.times].filter(Boolean).join(" · ");
    const who = last?.when ? `${last.who} ${last.verb} it` : "The file was read again";
    const row = fill(fromTemplate("both"), { ".who": who, ".theirs": theirs, ".mine": mine(line) });
    row.querySelector("img").src = line.crop;
    return row;
  }));
  conflict.hidden = false;
  if (!isTextField(document.activeElement)) conflict.focus({ preventScroll: true });
  return new Promise((resolve) => {
    conflict.onclick = ({ target }) => {
      const answer = target.closest("button")?.value;
      if (!answer) return;
      if (conflict.contains(document.activeElement)) document.activeElement.blur();
      conflict.hidden = true;
      resolve(answer === "mine");
    };
  });
}

// The lines that were left ticked.
export async function previewFixes(lines) {
  const rows = lines.map((line) => {
    const row = fill(fromTemplate("fix"), { del: line.text, ins: line.fixed, small: line.where });
    row.querySelector("img").src = line.crop;
    return row;
  });
  preview.querySelector("ul").replaceChildren(...rows);
  preview.returnValue = "";
  preview.showModal();
  await new Promise((resolve) => preview.addEventListener("close", resolve, { once: true }));
  return preview.returnValue ? lines.filter((_, index) => rows[index].querySelector("input").checked) : [];
}

document.addEventListener("keydown", (event) => {
  const answer = { KeyM: "mine", KeyT: "theirs" }[event.code];
  if (conflict.hidden || !answer || !event.altKey || event.ctrlKey) return;
  event.preventDefault();
  conflict.querySelector(`[value=${answer}]`).click();
});
// A space between two typed words must not press the button that has the focus.
preview.addEventListener("keydown", (event) => event.key === " " && event.target.matches("[autofocus]") && event.preventDefault());
