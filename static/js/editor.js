// @ts-nocheck
// The panel for the chosen line on an asset's page: its history and, for a reviewer, every edit.

import { hold, offerDrawing } from "./boxes.js";
import { ask } from "./requests.js";

const part = (id) => document.getElementById(id);
const [panel, workbench] = [part("editor"), document.querySelector(".workbench")];
const video = part("timeline") && await import("./tracks.js");
const modules = ["./line-form.js", "./saving.js", "./tray.js", "./fixes.js"];
const [form, saving, tray] = part("line-form") ? await Promise.all(modules.map((name) => import(name))) : [];
const query = new URLSearchParams(location.search);
let [line, wantedId, asked] = [null, null, 0];
let shownRow = null; // the line's row, when the line was last asked for

const rowOf = (id) => part(`line-${id}`);
const seen = (row) => ({ id: row.dataset.line, revision: Number(row.dataset.revision), text: row.querySelector(".text").textContent });
const onThisPage = () => ({ asset: panel.dataset.asset, page: Number(document.querySelector(".sheet")?.dataset.page ?? 1) });

function mark() {
  for (const row of workbench.querySelectorAll(".editing")) row.classList.remove("editing");
  rowOf(line?.id)?.classList.add("editing");
  if (!form) return;
  const shift = line && video ? video.shiftAt(line.path, video.page.time) : [0, 0];
  const isOnScreen = line && (!video || (line.start <= video.page.time + 0.001 && video.page.time < line.end));
  const by = (sign) => ([x, y]) => [x + sign * shift[0], y + sign * shift[1]];
  hold(isOnScreen ? line.polygon.map(by(1)) : null, (corners) => edit({ polygon: corners.map(by(-1)) }, "the box"));
}

// The panel takes room from the list. Only the list is scrolled, so that the picture stays where it is.
function keepInList(row) {
  const list = row?.closest(".scroll");
  if (list) list.scrollTop += Math.max(0, row.getBoundingClientRect().bottom - list.getBoundingClientRect().bottom);
}

function historyRow({ who, when, verb, text, times }) {
  const about = [when && new Date(when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }), times];
  const row = Object.assign(document.createElement("li"), { textContent: `${who} ${verb} “${text}”` });
  row.append(Object.assign(document.createElement("small"), { textContent: about.filter(Boolean).join(" · ") }));
  return row;
}

function show(fresh) {
  const times = fresh && video && { start: video.clock(fresh.start, 3), end: video.clock(fresh.end, 3) };
  line = form ? form.fill(fresh, { text: fresh?.text, role: fresh?.role, ...times }) : fresh;
  const isOpening = panel.hidden && line;
  panel.hidden = !line;
  if (isOpening) requestAnimationFrame(() => keepInList(rowOf(line?.id)));
  if (line) {
    Object.assign(part("editor-standing"), { textContent: line.standing, className: `badge ${line.state}` });
    part("history").replaceChildren(...line.history.length ? line.history.map(historyRow) : ["Nobody has changed it."]);
  }
  mark();
}

// Asks for the wanted line. Whatever the answer, the panel stays open over text that is being typed.
async function load() {
  const number = ++asked;
  shownRow = rowOf(wantedId);
  const fresh = wantedId ? await ask(`${panel.dataset.lines}${wantedId}/`) : {};
  if (number !== asked) return;
  if (fresh.id) show(fresh);
  else if (!fresh.trouble && !form?.hasTyping()) show(wantedId = null);
}

// Leaving a line saves what was typed into it.
async function choose(id) {
  if (id === wantedId || (form && !form.saveTyping())) return;
  wantedId = id;
  show(null);
  await load();
}

async function edit(change, what) {
  if (!(await saving.save("revise", [[line, change]], what)).lines) mark();
}

const afterSaving = (command) => () => form.saveTyping() && command();

const commands = {
  reject: () => {
    const what = `rejected “${line.text}”${form.hasTyping() ? `, and discarded “${form.text()}”` : ""}`;
    form.discard();
    edit({ verdict: "reject" }, what);
  },
  start: afterSaving(() => edit({ start: video.page.time }, "the start")),
  end: afterSaving(() => edit({ end: video.page.time }, "the end")),
  split: afterSaving(() => saving.save("split", [[line, {}]], "split", { time: video.page.time })),
  merge: afterSaving(() => {
    const rows = [...workbench.querySelectorAll("li[data-revision]")].filter((row) => row.dataset.role === rowOf(line.id)?.dataset.role);
    const next = rows.includes(rowOf(line.id)) && rows[rows.indexOf(rowOf(line.id)) + 1];
    if (next) saving.save("merge", [[line, {}], [seen(next), {}]], "merged");
    else tray.showFailure("There is no next line to merge it with.");
  }),
  read: async () => {
    const [{ id }, before] = [line, form.text()];
    const text = await saving.readBox(line);
    if (text && line?.id === id && form.text() === before) form.propose(text);
  },
};

async function drawn(polygon) {
  form.saveTyping();
  const { lines } = await saving.save("draw", [], "a new box", { ...onThisPage(), polygon, time: video?.page.time ?? 0 });
  if (!lines || form.hasTyping()) return mark();
  await choose(lines[0].id);
  form.focus();
}

async function toggleCheck(box) {
  const lines = [...workbench.querySelectorAll("li[data-revision]")].map((row) => [seen(row), {}]);
  const [kind, what] = box.checked ? ["check", "all checked"] : ["uncheck", "no longer all checked"];
  if (!form.saveTyping() || !(await saving.save(kind, lines, what, onThisPage())).lines) box.checked = box.defaultChecked;
}

for (const type of ["click", "focusin"]) {
  workbench.addEventListener(type, ({ target }) => {
    const id = target.closest("[data-entry]")?.dataset.line;
    if (id) choose(id);
  });
}
workbench.addEventListener("region-changed", () => {
  if (wantedId && rowOf(wantedId) !== shownRow) load();
  mark();
});
addEventListener("reconnected", load);
part("editor-close").addEventListener("click", () => {
  form?.discard();
  choose(null);
});
video?.page.addEventListener("time", mark);
if (form) {
  panel.addEventListener("click", ({ target, detail }) => detail < 2 && commands[target.dataset.do]?.());
  workbench.addEventListener("change", ({ target }) => target.id === "checked" && toggleCheck(target));
  saving.saved.addEventListener("lines", ({ detail }) => detail.some(({ id }) => id === wantedId) && load());
  form.wants.addEventListener("refresh", load);
  form.wants.addEventListener("reopen", ({ detail }) => choose(detail).then(form.focus));
  offerDrawing(part("draw"), drawn);
}

// A line may have been clicked while the modules above were loading.
choose(document.activeElement.closest("[data-entry]")?.dataset.line ?? null);

// A search hit or the queue leads here. The other scripts of the page must be listening first.
if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));
const sought = rowOf(query.get("line"));
if (sought) {
  if (sought.closest(".rejected")) part("show-rejected").checked = true;
  workbench.querySelector(`g[data-line="${sought.dataset.line}"]`)?.dispatchEvent(new Event("show-line", { bubbles: true }));
  sought.click();
  sought.scrollIntoView({ block: "nearest" });
}
