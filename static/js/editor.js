// The panel for the chosen line on an asset's page: its history and, for a reviewer, every edit.

import { hold, offerDrawing } from "./boxes.js";

const part = (id) => document.getElementById(id);
const [panel, form, workbench] = [part("editor"), part("line-form"), document.querySelector(".workbench")];
const video = part("timeline") && await import("./tracks.js");
const saving = form && await import("./saving.js");
const query = new URLSearchParams(location.search);
const fields = form?.elements;
let [line, wantedId] = [null, null];

const rowOf = (id) => part(`line-${id}`);
const seen = (row) => ({ id: row.dataset.line, revision: Number(row.dataset.revision), text: row.querySelector(".text").textContent });
const onThisPage = () => ({ asset: panel.dataset.asset, page: Number(document.querySelector(".sheet")?.dataset.page ?? 1) });
const seconds = (text) => text.split(":").reduce((total, unit) => 60 * total + Number(unit.replace(",", ".")), 0);

// What the form holds that the line does not.
function typed() {
  const now = { text: fields.text.value, ...video && { role: fields.role.value, start: seconds(fields.start.value), end: seconds(fields.end.value) } };
  const differs = ([name, value]) => (typeof value === "number" ? !(Math.abs(value - line[name]) < 5e-4) : value !== line[name]);
  return Object.fromEntries(Object.entries(now).filter(differs));
}

function mark() {
  for (const row of workbench.querySelectorAll(".editing")) row.classList.remove("editing");
  rowOf(line?.id)?.classList.add("editing");
  if (!form) return;
  const shift = line && video ? video.shiftAt(line.path, video.page.time) : [0, 0];
  const isOnScreen = line && (!video || (line.start <= video.page.time + 0.001 && video.page.time < line.end));
  const by = (sign) => ([x, y]) => [x + sign * shift[0], y + sign * shift[1]];
  hold(isOnScreen ? line.polygon.map(by(1)) : null, (corners) => edit({ polygon: corners.map(by(-1)) }, "the box"));
  if (line) part("editor-save").textContent = Object.keys(typed()).length ? "Save" : "Accept";
}

function historyRow({ who, when, verb, text, times }) {
  const about = [when && new Date(when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }), times];
  const row = Object.assign(document.createElement("li"), { textContent: `${who} ${verb} “${text}”` });
  row.append(Object.assign(document.createElement("small"), { textContent: about.filter(Boolean).join(" · ") }));
  return row;
}

// With `keep`, what has been typed stays in the form.
function show(fresh, keep = {}) {
  line = fresh;
  panel.hidden = !line;
  if (line) {
    Object.assign(part("editor-standing"), { textContent: line.standing, className: `badge ${line.state}` });
    part("history").replaceChildren(...line.history.length ? line.history.map(historyRow) : ["Nobody has changed it."]);
  }
  for (const name of line && form ? ["text", ...video ? ["role", "start", "end"] : []] : []) {
    const value = typeof line[name] === "number" ? video.clock(line[name], 3) : line[name];
    if (!(name in keep) && fields[name].value !== value) fields[name].value = value;
  }
  mark();
}

async function open(id, { keepTyping = false } = {}) {
  wantedId = id;
  const fresh = id && await fetch(`${panel.dataset.lines}${id}/`).then((reply) => reply.json()).catch(() => null);
  if (id === wantedId) show(fresh, keepTyping && form && line?.id === id ? typed() : {});
}

// Leaving a line saves what was typed into it.
function choose(id) {
  if (id === wantedId) return;
  if (form && line && Object.keys(typed()).length) submit();
  show(null);
  open(id);
}

async function edit(change, what) {
  if (!await saving.save("revise", [[line, change]], what)) mark();
}

function submit() {
  const { text, ...rest } = typed();
  if ([rest.start, rest.end].some(Number.isNaN)) saving.showFailure("Give a time such as 90, 1:30 or 1:02:03.5.", false);
  else if (text !== undefined) saving.correct(line, text, rest);
  else edit({ verdict: "accept", ...rest }, `accepted “${line.text}”`);
}

const deeds = {
  reject: () => edit({ verdict: "reject" }, `rejected “${line.text}”`),
  start: () => edit({ start: video.page.time }, "the start"),
  end: () => edit({ end: video.page.time }, "the end"),
  split: () => saving.save("split", [[line, {}]], "split", { time: video.page.time }),
  merge: () => {
    const rows = [...workbench.querySelectorAll("li[data-revision]")].filter((row) => row.dataset.role === rowOf(line.id)?.dataset.role);
    const next = rows[rows.indexOf(rowOf(line.id)) + 1];
    if (next) saving.save("merge", [[line, {}], [seen(next), {}]], "merged");
    else saving.showFailure("There is no next line to merge it with.", false);
  },
  read: async () => {
    const { id } = line;
    const text = await saving.readBox(line);
    if (text && line?.id === id) fields.text.value = text;
    mark();
  },
};

async function drawn(polygon) {
  const [made] = await saving.save("draw", [], "a new box", { ...onThisPage(), polygon, time: video?.page.time ?? 0 }) ?? [];
  if (!made) return mark();
  await open(made.id);
  fields.text.focus();
}

async function toggleCheck(box) {
  const lines = [...workbench.querySelectorAll("li[data-revision]")].map((row) => [seen(row), {}]);
  const [kind, what] = box.checked ? ["check", "all checked"] : ["uncheck", "no longer all checked"];
  if (!await saving.save(kind, lines, what, onThisPage())) box.checked = !box.checked;
}

// A teammate's change shows at once, unless something has been typed here: saving that is then a conflict.
function refresh() {
  const revision = rowOf(line?.id)?.dataset.revision;
  if (line && Number(revision) !== line.revision && !(form && Object.keys(typed()).length)) open(line.id, { keepTyping: true });
  mark();
}

for (const type of ["click", "focusin"]) {
  workbench.addEventListener(type, ({ target }) => {
    const id = target.closest("[data-entry]")?.dataset.line;
    if (id) choose(id);
  });
}
workbench.addEventListener("region-changed", refresh);
part("editor-close").addEventListener("click", () => choose(null));
video?.page.addEventListener("time", mark);
if (form) {
  form.addEventListener("input", mark);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  form.addEventListener("click", ({ target }) => deeds[target.dataset.do]?.());
  form.addEventListener("keydown", ({ key }) => key === "Escape" && show(line));
  workbench.addEventListener("change", ({ target }) => target.id === "checked" && toggleCheck(target));
  saving.saved.addEventListener("lines", ({ detail }) => {
    const changed = detail.find(({ id }) => id === line?.id);
    if (changed) open(changed.id, { keepTyping: changed.text === line.text && changed.state === line.state });
  });
  addEventListener("beforeunload", (event) => line && Object.keys(typed()).length && event.preventDefault());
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
