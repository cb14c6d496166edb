// The two questions that saving may raise: whose change stands, and whether to make a fix elsewhere too.

export const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

function ask(id, rows) {
  const dialog = document.getElementById(id);
  dialog.querySelector("ul").replaceChildren(...rows);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

function fill(row, texts) {
  for (const [selector, text] of Object.entries(texts)) row.querySelector(selector).textContent = text;
  return row;
}

// `mine` describes what this person wanted for a line. True if that is to stand.
export async function settleConflict(lines, mine) {
  const rows = lines.map((line) => {
    const [last] = line.history;
    const theirs = ["rejected", "removed"].includes(line.state) ? line.standing : [line.text, last?.times].filter(Boolean).join(" · ");
    const who = last?.when ? `${last.who} ${last.verb} it` : "The file was read again";
    const row = fill(fromTemplate("both"), { ".who": who, ".theirs": theirs, ".mine": mine(line) });
    row.querySelector("img").src = line.crop;
    return row;
  });
  let answer = "";
  while (!answer) answer = await ask("conflict", rows); // Escape must not throw a correction away
  return answer === "mine";
}

// The lines that were left ticked.
export async function previewFixes(lines) {
  const rows = lines.map((line) => {
    const row = fill(fromTemplate("fix"), { del: line.text, ins: line.fixed, small: line.where });
    row.querySelector("img").src = line.crop;
    return row;
  });
  return await ask("preview", rows) ? lines.filter((_, index) => rows[index].querySelector("input").checked) : [];
}
