// Relabels and removes a dataset's samples. The page's socket brings each change back.

const samples = document.querySelector("[data-region=samples]");

async function save(tile, fields) {
  const headers = { "X-CSRFToken": document.forms.actions.csrfmiddlewaretoken.value };
  const sent = fetch(tile.dataset.url, { method: "POST", headers, body: new URLSearchParams(fields), keepalive: true });
  const { error } = await sent.then((reply) => reply.json()).catch(() => ({ error: "It was not saved. Try again." }));
  Object.assign(tile.querySelector(".problem"), { textContent: error ?? "", hidden: !error });
  tile.querySelector("input, select").toggleAttribute("aria-invalid", Boolean(error));
}

samples.addEventListener("change", ({ target }) => save(target.closest("li"), { label: target.value }));
samples.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.hasAttribute("aria-invalid")) save(target.closest("li"), { label: target.value });
});
samples.addEventListener("click", ({ target }) => {
  if (target.closest("button")) save(target.closest("li"), { remove: "" });
});
