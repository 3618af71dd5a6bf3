// Gives a frame the page's colours and font, and the height of its content.

export const LONGEST_WAIT_FOR_SIZE_MS = 2000;
const COLOURS = ["text", "muted", "page", "surface", "border", "accent", "good", "bad"];

function copyColours(widget, frame) {
  const page = getComputedStyle(widget);
  const root = frame.document.documentElement;
  root.dataset.bsTheme = document.body.classList.contains("quarto-dark") ? "dark" : "light";
  for (const name of COLOURS.map((colour) => `--course-${colour}`)) {
    root.style.setProperty(name, page.getPropertyValue(name));
  }
  root.style.setProperty("--course-font", page.fontFamily);
}

/** A frame does not inherit fonts. The browser already has their files. */
function copyFonts(frame) {
  const style = frame.document.createElement("style");
  for (const sheet of document.styleSheets) {
    if (!sheet.href?.startsWith(location.origin)) continue;
    for (const rule of sheet.cssRules) {
      if (!(rule instanceof CSSFontFaceRule)) continue;
      const absolute = (_, address) => `url("${new URL(address, sheet.href)}")`;
      // An optional font would be given up, as the frame asks for it late.
      style.append(rule.cssText.replace(/url\("(.*?)"\)/g, absolute).replace("optional", "swap"));
    }
  }
  frame.document.head.append(style);
}

export function followTheme(widget, frame, signal) {
  const copy = () => frame.document?.documentElement && copyColours(widget, frame);
  copy();
  copyFonts(frame);
  const observer = new MutationObserver(copy);
  observer.observe(document.body, { attributeFilter: ["class"] });
  // The other theme's style sheet may arrive after the switch.
  document.addEventListener("load", copy, { capture: true, signal });
  signal.addEventListener("abort", () => observer.disconnect());
}

/** The height that is left for the frame on its slide. */
function roomOnSlide(widget) {
  const slides = widget.closest(".reveal .slides");
  if (!slides?.offsetHeight || !widget.offsetHeight) return Infinity;
  const scale = slides.getBoundingClientRect().width / slides.offsetWidth;
  const above = widget.getBoundingClientRect().top - widget.closest("section").getBoundingClientRect().top;
  const bar = widget.lastElementChild.offsetHeight + 8;
  return Math.max(slides.offsetHeight / 2, slides.offsetHeight - above / scale - bar);
}

export function setHeight(widget, iframe, height) {
  if (iframe.hidden || iframe.matches(".course-widget-waiting")) return;
  const scale = Math.min(1, roomOnSlide(widget) / height);
  iframe.style.height = `${height}px`;
  iframe.style.transform = scale < 1 ? `scale(${scale})` : "";
  iframe.parentElement.style.height = `${height * scale}px`;
  delete widget.dataset.unsized;
}

export function followHeight(widget, iframe, frame, signal) {
  const root = frame.document.documentElement;
  // Text moves when its font arrives, so the content shows only then.
  root.style.opacity = "0";
  setTimeout(() => (root.style.opacity = ""), LONGEST_WAIT_FOR_SIZE_MS);
  const fit = () => {
    const { height } = root.getBoundingClientRect();
    const { readyState, fonts } = frame.document;
    if (readyState === "loading" || !height) return;
    if (fonts.status === "loading") return void fonts.ready.then(() => requestAnimationFrame(fit));
    setHeight(widget, iframe, Math.ceil(height));
    root.style.opacity = "";
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  observer.observe(root);
  observer.observe(widget);
  frame.document.addEventListener("readystatechange", fit, { signal });
  signal.addEventListener("abort", () => observer.disconnect());
  fit();
}
