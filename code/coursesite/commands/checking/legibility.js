// Finds the text that is on the screen, with its size there, also in figures and widgets.

// A chart library sets its own type, an index is small by design, and the rest is not for eyes.
const UNMEASURED = `sub, sup, script, style, option, :disabled, .course-mathml, aside.notes,
  .visually-hidden, .screen-reader-only, .course-output, .video-js, .small-text`;

function scaleOf(element) {
  if (element.getScreenCTM) {
    const { a, b } = element.getScreenCTM();
    return Math.hypot(a, b);
  }
  let scale = 1;
  for (let part = element; part; part = part.parentElement) {
    const { transform, zoom } = getComputedStyle(part);
    const { a, b } = new DOMMatrix(transform);
    scale *= Math.hypot(a, b) * Number(zoom);
  }
  return scale;
}

function isShown(element) {
  const { width, height } = element.getBoundingClientRect();
  if (width <= 1 || height <= 1 || element.closest(UNMEASURED)) return false;
  const isFolded = element.closest("details:not([open])") && !element.closest("summary");
  return !isFolded && getComputedStyle(element).visibility === "visible";
}

const brush = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Red, green, blue and alpha, however the colour is spelt. */
function channels(colour) {
  brush.clearRect(0, 0, 1, 1);
  brush.fillStyle = colour;
  brush.fillRect(0, 0, 1, 1);
  return [...brush.getImageData(0, 0, 1, 1).data];
}

function* written(root) {
  const nodes = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = nodes.nextNode()); ) {
    const holder = node.parentElement;
    if (!/[\p{L}\p{N}]/u.test(node.data) || !isShown(holder)) continue;
    const style = getComputedStyle(holder);
    const range = new Range();
    range.selectNode(node);
    yield {
      text: node.data.trim().split(/\s+/).slice(0, 5).join(" "),
      pixels: parseFloat(style.fontSize) * scaleOf(holder),
      colour: channels(holder.getScreenCTM ? style.fill : style.color),
      boxes: [...range.getClientRects()].map((box) => [box.left, box.top, box.right, box.bottom]),
    };
  }
}

/** See execution/narrow.py for the shares. */
function* drawn(root) {
  for (const image of [...root.querySelectorAll("img[data-text-share]")].filter(isShown)) {
    const { width, height } = image.getBoundingClientRect();
    const shown = Math.min(width, (height * image.naturalWidth) / image.naturalHeight || width);
    const isNarrow = image.currentSrc.endsWith("-narrow.svg");
    const share = isNarrow ? image.dataset.narrowTextShare : image.dataset.textShare;
    const figure = decodeURIComponent(image.src).split("/").pop().split("-output-")[0];
    yield { text: figure, pixels: shown * share, kind: "figure" };
  }
}

function* framed(root, selector) {
  for (const frame of [...root.querySelectorAll(selector)].filter(isShown)) {
    const inner = frame.contentDocument?.body;
    if (!inner) continue;
    const scale = scaleOf(frame);
    for (const { text, pixels } of [...written(inner), ...framed(inner, "iframe")]) {
      yield { text, pixels: pixels * scale, kind: "widget" };
    }
  }
}

export function textsIn(root) {
  return [...written(root), ...drawn(root), ...framed(root, "course-widget iframe")];
}
