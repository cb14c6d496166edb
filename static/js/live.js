// @ts-nocheck
// Keeps each [data-region] in step with the server. The protocol is described in webapp/pages/live/fragments.py.

const GONE = 4404;
const LONGEST_WAIT_MS = 4000;
const offline = document.getElementById("offline");
let failures = 0;
let pressed = false;
const waiting = [];
const newest = new Map(); // each region's parts, as the server last sent them
const roleOf = () => document.querySelector("[data-region=role] > *").dataset.key;
const role = roleOf();

function build(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

// A picture that is already drawn moves over from a part that is going, so that it does not blink.
function borrowPictures(part, region, staying) {
  const going = [...region.children].filter((child) => !staying.includes(child));
  const drawn = going.flatMap((child) => [...child.querySelectorAll("img")]);
  for (const image of part.querySelectorAll("img")) {
    const same = drawn.find((old) => old.getAttribute("src") === image.getAttribute("src"));
    if (same) image.replaceWith(same);
  }
}

const isTypedInto = (field) => field.matches("[data-unsaved]") || (field === document.activeElement && field.value !== field.defaultValue);

// The new parts, but with the old one in place of any that would take away what someone has typed.
function sparingTyping(region, parts) {
  const spared = [...parts];
  for (const field of region.querySelectorAll("input:not([type=checkbox], [type=radio]), [data-unsaved]")) {
    const old = field.closest("[data-region] > *");
    if (!isTypedInto(field) || spared.includes(old)) continue;
    const successor = spared.findIndex((part) => !field.id || part.querySelector(`[id="${field.id}"]`));
    if (successor < 0) spared.splice([...region.children].indexOf(old), 0, old);
    else spared[successor] = old;
  }
  return spared;
}

function update(region, fragments) {
  const known = [...region.children, ...newest.get(region) ?? []];
  const byKey = new Map(known.map((part) => [part.dataset.key, part]));
  newest.set(region, fragments.map(({ key, html }) => byKey.get(key) ?? build(html)));
  draw(region);
}

function draw(region) {
  const { id, selectionStart, selectionEnd } = region.contains(document.activeElement) ? document.activeElement : {};
  const panes = () => [region, ...region.querySelectorAll(".scroll")];
  const scrolled = panes().map((pane) => [pane.scrollLeft, pane.scrollTop]);
  const wanted = sparingTyping(region, newest.get(region));
  for (const part of wanted) if (!part.isConnected) borrowPictures(part, region, wanted);
  for (const child of [...region.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, index) => {
    if (region.children[index] !== child) region.insertBefore(child, region.children[index] ?? null);
  });
  const focused = id && document.getElementById(id);
  if (focused && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
    if (typeof selectionStart === "number") focused.setSelectionRange(selectionStart, selectionEnd);
  }
  region.dispatchEvent(new Event("region-changed", { bubbles: true }));
  panes().forEach((pane, index) => pane.scrollTo(...scrolled[index] ?? [0, 0]));
}

// A part that was spared gives way once its field is left, or saved.
function drawSpared() {
  for (const [region, parts] of pressed ? [] : newest) {
    if (parts.length !== region.children.length || parts.some((part) => !part.isConnected)) draw(region);
  }
}

// Unless this tab is already leaving, as after Delete, or holds something that is not saved.
function reloadPage() {
  if (document.body.hasAttribute("data-leaving")) return;
  if (dispatchEvent(new Event("beforeunload", { cancelable: true }))) location.reload();
  else document.getElementById("outdated").hidden = false;
}

// A click is lost if its button is replaced between the press and the release.
function applyWaiting() {
  while (!pressed && waiting.length) {
    for (const [name, fragments] of Object.entries(waiting.shift())) {
      update(document.querySelector(`[data-region="${name}"]`), fragments);
    }
    if (roleOf() !== role) reloadPage();
  }
}

function connect() {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname}${location.search}`);
  socket.onmessage = ({ data }) => {
    if (failures) dispatchEvent(new Event("reconnected"));
    failures = 0;
    offline.hidden = true;
    waiting.push(JSON.parse(data));
    applyWaiting();
  };
  socket.onclose = async ({ code }) => {
    if (code === GONE || (failures > 0 && await pageIsGone())) {
      return reloadPage();
    }
    offline.hidden = failures === 0;
    setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS));
  };
}

// A refused socket and a server that is down look alike, so ask over HTTP.
async function pageIsGone() {
  const reply = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  return reply?.redirected || [403, 404].includes(reply?.status);
}

document.addEventListener("pointerdown", ({ button, target }) => {
  pressed = button === 0 && target.closest("[data-region] :is(a, button, label, [data-line])") !== null;
});
for (const type of ["pointerup", "pointercancel"]) {
  document.addEventListener(type, () => setTimeout(() => {
    pressed = false;
    applyWaiting();
    drawSpared();
  }));
}
for (const type of ["focusout", "field-saved"]) document.addEventListener(type, () => setTimeout(drawSpared));
connect();
