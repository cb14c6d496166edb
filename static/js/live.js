// Keeps each [data-region] in step with the server. The protocol is described in webapp/pages/live.py.

const GONE = 4404;
const LONGEST_WAIT_MS = 4000;
const offline = document.getElementById("offline");
let failures = 0;
let pressed = false;
const waiting = [];

function build(html, region) {
  const template = document.createElement("template");
  template.innerHTML = html;
  // A picture that is already drawn moves over, so that it does not blink.
  for (const image of template.content.querySelectorAll("* > img")) {
    const drawn = [...region.querySelectorAll("img")].find((old) => old.getAttribute("src") === image.getAttribute("src"));
    if (drawn) image.replaceWith(drawn);
  }
  return template.content.firstElementChild;
}

function update(region, fragments) {
  const focused = region.contains(document.activeElement) ? document.activeElement.id : "";
  const panes = () => [region, ...region.querySelectorAll(".scroll")];
  const scrolled = panes().map((pane) => [pane.scrollLeft, pane.scrollTop]);
  const present = new Map([...region.children].map((child) => [child.dataset.key, child]));
  const wanted = fragments.map(({ key, html }) => present.get(key) ?? build(html, region));
  for (const child of present.values()) {
    if (!wanted.includes(child)) child.remove();
  }
  wanted.forEach((child, index) => {
    if (region.children[index] !== child) region.insertBefore(child, region.children[index] ?? null);
  });
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  region.dispatchEvent(new Event("region-changed", { bubbles: true }));
  panes().forEach((pane, index) => pane.scrollTo(...scrolled[index] ?? [0, 0]));
}

// A click is lost if its button is replaced between the press and the release.
function applyWaiting() {
  while (!pressed && waiting.length) {
    for (const [name, fragments] of Object.entries(waiting.shift())) {
      update(document.querySelector(`[data-region="${name}"]`), fragments);
    }
  }
}

function connect() {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname}${location.search}`);
  socket.onmessage = ({ data }) => {
    failures = 0;
    offline.hidden = true;
    waiting.push(JSON.parse(data));
    applyWaiting();
  };
  socket.onclose = async ({ code }) => {
    if (code === GONE || (failures > 0 && await pageIsGone())) {
      setTimeout(() => location.reload(), 500); // unless this tab is already leaving, as after Delete
      return;
    }
    offline.hidden = failures === 0;
    setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS));
  };
}

// A refused socket and a server that is down look alike, so ask over HTTP.
async function pageIsGone() {
  const reply = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  return reply?.redirected || reply?.status === 404;
}

document.addEventListener("pointerdown", ({ button, target }) => {
  pressed = button === 0 && target.closest("[data-region] :is(a, button, label, [data-line])") !== null;
});
for (const type of ["pointerup", "pointercancel"]) {
  document.addEventListener(type, () => setTimeout(() => {
    pressed = false;
    applyWaiting();
  }));
}
connect();
