// The notices that a teammate has replaced one of this person's corrections.

import { request } from "./requests.js";

const notices = document.getElementById("overwritten");
const newest = document.querySelector("[data-region=overwrites]");
let known = newest?.firstElementChild.dataset.key;

async function refresh(options) {
  const reply = await request(notices.dataset.url, options);
  if (reply?.ok && !reply.redirected) notices.innerHTML = await reply.text(); // escaped by the server
}

notices?.addEventListener("click", ({ target }) => {
  if (target.matches("button")) refresh({ method: "POST", body: new URLSearchParams({ dismiss: target.value }) });
});
newest?.addEventListener("region-changed", () => {
  if (known !== newest.firstElementChild.dataset.key) refresh();
  known = newest.firstElementChild.dataset.key;
});
