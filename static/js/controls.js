// @ts-nocheck
// Menus, copy buttons and local times, on every page.

import "./forms.js";
import "./overwritten.js";
import "./pictures.js";

const COPIED_MS = 1500;

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

async function copy(button) {
  const sources = [...document.querySelectorAll(button.dataset.copy)];
  const text = sources.map((source) => source.value ?? source.textContent).join("\n");
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Over plain HTTP on a network, browsers offer only this older way.
    document.addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    }, { once: true });
    document.execCommand("copy");
  }
  const label = button.querySelector("span");
  label.textContent = "Copied";
  setTimeout(() => { label.textContent = "Copy"; }, COPIED_MS);
}

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("summary")?.parentElement);
  const button = target.closest("[data-copy]");
  if (button) copy(button);
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") closeMenus();
});
document.addEventListener("region-changed", showLocalTimes);
showLocalTimes();
