// @ts-nocheck
// Links each box on the picture to its row in the list, both ways.

const workbench = document.querySelector(".workbench");

function mark(className, source) {
  for (const marked of workbench.querySelectorAll(`.${className}`)) marked.classList.remove(className);
  const id = source.closest("[data-line]")?.dataset.line;
  const pair = id ? [...workbench.querySelectorAll(`[data-line="${id}"]`)] : [];
  for (const element of pair) element.classList.add(className);
  return pair.find((element) => !element.contains(source));
}

// Scrolls only the partner's own pane: on a phone, scrolling the page would move what was just touched.
function choose({ target }) {
  const partner = target.closest("[data-line]") && mark("chosen", target);
  if (!partner) return;
  const pane = partner.closest(".viewport, .scroll");
  const [box, frame] = [partner.getBoundingClientRect(), pane.getBoundingClientRect()];
  const offset = (start, end) => {
    const inView = box[start] >= frame[start] && box[end] <= frame[end];
    return inView ? 0 : (box[start] + box[end] - frame[start] - frame[end]) / 2;
  };
  pane.scrollBy(offset("left", "right"), offset("top", "bottom"));
}

workbench.addEventListener("mouseover", ({ target }) => mark("pointed", target));
workbench.addEventListener("click", choose);
workbench.addEventListener("focusin", ({ target }) => target.matches(".chosen") || choose({ target }));
workbench.addEventListener("keydown", (event) => {
  const row = event.target.closest(".lines li");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
});

// Browsers run selected SVG texts together, with no line breaks.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.anchorNode.parentElement.closest(".sheet")) return;
  const texts = [...selection.getRangeAt(0).cloneContents().querySelectorAll(".found text")];
  if (!texts.length) return;
  event.clipboardData.setData("text/plain", texts.map((text) => text.textContent).join("\n"));
  event.preventDefault();
});
