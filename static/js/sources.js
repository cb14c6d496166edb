// @ts-nocheck
// The ways that files arrive: picked, dropped, pasted, or the sample. Each gives [{file, name}].

const SYSTEM_FILES = /(^|\/)(\.[^/]*|__MACOSX|Thumbs\.db|desktop\.ini)(\/|$)/i;

// What the system keeps inside a folder is left out. A file that the user chose by itself never is.
const wanted = ({ name }) => !name.includes("/") || !SYSTEM_FILES.test(name.slice(name.indexOf("/")));
const named = (file) => ({ file, name: file.webkitRelativePath || file.name });

async function walk(entry) {
  const name = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), name }];
    const reader = entry.createReader();
    const found = [];
    // Each call gives at most a hundred entries.
    for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length;) {
      found.push(...(await Promise.all(batch.map(walk))).flat());
    }
    return found;
  } catch {
    return [{ file: null, name }];
  }
}

async function transferred({ items }) {
  const sources = [...items].filter(({ kind }) => kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? walk(entry) : [named(item.getAsFile())];
  });
  return (await Promise.all(sources)).flat();
}

export function onFiles(receive) {
  const give = (files) => receive(files.filter(wanted));
  const veil = document.querySelector(".drop-veil");
  let depth = 0;
  let ownDrag = false; // a thumbnail dragged within the page also offers itself as a file
  const carriesFiles = (event) => !ownDrag && event.dataTransfer.types.includes("Files");
  const hover = (change) => (event) => {
    if (!carriesFiles(event)) return;
    depth = Math.max(depth + change, 0);
    veil.hidden = depth === 0;
    event.preventDefault();
  };

  document.addEventListener("dragstart", () => { ownDrag = true; });
  document.addEventListener("dragend", () => { ownDrag = false; });
  document.addEventListener("dragenter", hover(1));
  document.addEventListener("dragover", hover(0));
  document.addEventListener("dragleave", hover(-1));
  document.addEventListener("drop", async (event) => {
    hover(-Infinity)(event);
    if (carriesFiles(event)) give(await transferred(event.dataTransfer));
  });
  document.addEventListener("paste", async (event) => give(await transferred(event.clipboardData)));
  document.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    give([...target.files].map(named));
    target.value = "";
  });
  document.addEventListener("click", async ({ target }) => {
    const { pick, sample } = target.closest("button")?.dataset ?? {};
    if (pick) document.querySelector(pick).click();
    if (sample) give([named(new File([await (await fetch(sample)).blob()], "sample.jpg"))]);
  });
}
