// The lines that the server has handed to this reviewer, and to no one else. The first is on screen.

import { ask, request } from "./requests.js";

const RENEW_MS = 20_000; // well within the time for which the server holds them
const IDLE_MS = 4000; // with no lines, so that new ones and a teammate's leftovers turn up by themselves
const MOST_NAMED = 500;
const { url, user } = document.getElementById("queue").dataset;
const given = new Set(); // ids; a line whose place in the order changes must not come twice
let [cursor, isLoading, askedAt] = ["", false, 0];

// It sends "change" when anything here has changed. `exhausted` says where the server has no more: "ahead", or "all".
export const upcoming = Object.assign(new EventTarget(), { lines: [], exhausted: "", trouble: "", withOthers: 0 });

function address() {
  const query = new URLSearchParams(location.search);
  query.set("after", cursor);
  return `${url}?${query}`;
}

async function fetchLines(wantsMore) {
  if (isLoading) return;
  [isLoading, askedAt] = [true, Date.now()];
  const holding = {
    held: upcoming.lines.slice(0, 200).map(({ id }) => id),
    seen: [...given].slice(-MOST_NAMED),
    wants_more: wantsMore,
  };
  const reply = await ask(address(), { method: "POST", body: JSON.stringify(holding) });
  const { lines = [], lost = [], trouble, error, next } = reply;
  const fresh = lines.filter(({ id }) => !given.has(id));
  isLoading = false;
  upcoming.trouble = trouble ?? error ?? "";
  if (wantsMore && !upcoming.trouble) {
    // While the page still has lines, the server looks only further on.
    const searched = holding.held.length ? "ahead" : "all";
    upcoming.exhausted = !fresh.length && next === cursor ? searched : "";
    [upcoming.withOthers, cursor] = [reply.with_others, next];
  }
  for (const { id } of fresh) given.add(id);
  upcoming.lines.push(...fresh);
  giveUp(lost);
}

// A teammate has taken them over. The line on screen stays, or a key could hit the wrong one.
function giveUp(ids) {
  for (const line of upcoming.lines.slice(1).filter(({ id }) => ids.includes(id))) {
    upcoming.lines.splice(upcoming.lines.indexOf(line), 1);
    given.delete(line.id);
  }
  upcoming.dispatchEvent(new Event("change"));
}

export function topUp(least) {
  const { lines, exhausted, trouble } = upcoming;
  if (!trouble && lines.length <= least && (!exhausted || (exhausted === "ahead" && !lines.length))) fetchLines(true);
}

export function startAgain() {
  cursor = "";
  given.clear();
  Object.assign(upcoming, { exhausted: "", trouble: "" });
}

const renew = () => fetchLines(Boolean(upcoming.trouble) || !upcoming.lines.length);

setInterval(() => {
  const wait = upcoming.lines.length && !upcoming.trouble ? RENEW_MS : IDLE_MS;
  if (!document.hidden && Date.now() - askedAt >= wait) renew();
}, 1000);
addEventListener("reconnected", renew);
addEventListener("pagehide", () =>
  request(address(), { method: "POST", body: JSON.stringify({ wants_more: false }), keepalive: true }),
);
const takenOver = document.querySelector("[data-region=taken_over]");
takenOver.addEventListener("region-changed", () => {
  const holders = Object.entries(JSON.parse(takenOver.firstElementChild.getAttribute("data-key")));
  giveUp(holders.filter(([, holder]) => holder !== user).map(([id]) => id));
});
