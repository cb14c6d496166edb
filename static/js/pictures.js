// A picture that failed to load during an outage is asked for again.

import { timeToRetry } from "./requests.js";

const MOST_TRIES = 5; // by the clock; it may be gone for good
const tries = new WeakMap();

export const isBroken = (image) => image.complete && image.naturalWidth === 0;

function reload(image) {
  if (image.isConnected && isBroken(image)) image.setAttribute("src", image.getAttribute("src"));
}

document.addEventListener(
  "error",
  async ({ target }) => {
    const count = tries.get(target) ?? 0;
    if (!(target instanceof HTMLImageElement) || count >= MOST_TRIES) return;
    tries.set(target, count + 1);
    await timeToRetry(count);
    reload(target);
  },
  { capture: true },
);
addEventListener("reconnected", () => [...document.images].forEach(reload));
