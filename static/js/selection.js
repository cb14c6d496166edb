// @ts-nocheck
// The files that are ticked in the library. The ticks outlive a card's update, and a change of page.

const form = document.getElementById("selection");
const cards = document.querySelector(".cards");
const chosen = new Set(JSON.parse(sessionStorage.getItem(form.dataset.store)));
const boxes = () => [...cards.querySelectorAll("input")];

function show() {
  sessionStorage.setItem(form.dataset.store, JSON.stringify([...chosen]));
  for (const box of boxes()) box.checked = chosen.has(box.value);
  form.hidden = chosen.size === 0;
  form.querySelector("strong").textContent = `${chosen.size} selected`;
  form.lastElementChild.replaceChildren(...[...chosen].map((value) => Object.assign(document.createElement("input"), { name: "asset", value })));
}

cards.addEventListener("change", ({ target }) => {
  chosen[target.checked ? "add" : "delete"](target.value);
  show();
});
form.elements.all.addEventListener("click", () => {
  for (const box of boxes()) chosen.add(box.value);
  show();
});
form.elements.none.addEventListener("click", () => {
  chosen.clear();
  show();
});
cards.addEventListener("region-changed", show);
show();
