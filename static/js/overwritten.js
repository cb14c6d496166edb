// The notices that a teammate has replaced one of this person's corrections.

import { request } from "./requests.js";

const notices = document.getElementById("overwritten");
const newest = document.querySelector("[data-region=overwrites]");
const newestKey = () => newest?.firstElementChild.getAttribute("data-key");
let known = newestKey();

async function refresh(options) {
  const reply = await request(notices.dataset.url, options);
  if (reply?.ok && !reply.redirected) notices.innerHTML = await reply.text(); // escaped by the server
}

notices?.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement)
    refresh({ method: "POST", body: new URLSearchParams({ dismiss: target.value }) });
});
newest?.addEventListener("region-changed", () => {
  if (known !== newestKey()) refresh();
  known = newestKey();
});
