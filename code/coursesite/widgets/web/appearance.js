// Gives a frame the page's colours and font, and the height of its content.

import { LONGEST_WAIT_FOR_SIZE_MS, reveal } from "./waiting.js";

/** The 16 px of a frame must be 18 px of the screen, for the back of a lecture room. */
const LEGIBLE = 18 / 16;
const MOST_ENLARGEMENT = 1.5;
const COLOURS = ["text", "muted", "page", "surface", "border", "accent", "good", "bad"];

function copyColours(widget, frame) {
  const page = getComputedStyle(widget);
  const root = frame.document.documentElement;
  root.dataset.bsTheme = document.body.classList.contains("quarto-dark") ? "dark" : "light";
  for (const name of COLOURS.map((colour) => `--course-${colour}`)) {
    root.style.setProperty(name, page.getPropertyValue(name));
  }
  root.toggleAttribute("data-slide", Boolean(widget.closest(".reveal")));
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

/** The height that is left for the frame on its slide, and the least scale that can be read there. */
function limitsOnSlide(widget) {
  const slides = widget.closest(".reveal .slides");
  if (!slides?.offsetHeight || !widget.offsetHeight) return { room: Infinity, least: 1 };
  const deckScale = slides.getBoundingClientRect().width / slides.offsetWidth;
  const above = widget.getBoundingClientRect().top - widget.closest("section").getBoundingClientRect().top;
  const bar = widget.lastElementChild.offsetHeight + 8;
  const room = Math.max(slides.offsetHeight / 2, slides.offsetHeight - above / deckScale - bar);
  // Paper cannot scroll.
  return { room, least: widget.closest(".pdf-page") ? 0 : Math.min(MOST_ENLARGEMENT, LEGIBLE / deckScale) };
}

/** On a slide, the frame shrinks to fit for as long as it stays legible, and then it scrolls. */
export function setHeight(widget, iframe, height) {
  if (iframe.hidden || iframe.matches(".course-widget-waiting")) return;
  const { room, least } = limitsOnSlide(widget);
  const most = Math.max(1, least);
  const scale = Math.max(least, Math.min(most, room / height));
  const shown = Math.min(height, room / scale);
  Object.assign(iframe.style, {
    width: `${100 / most}%`,
    height: `${shown}px`,
    transform: scale === 1 ? "" : `scale(${scale})`,
  });
  iframe.parentElement.style.height = `${shown * scale}px`;
  reveal(widget);
}

export function followHeight(widget, iframe, frame, signal) {
  const root = frame.document.documentElement;
  // Text moves when its font arrives, so the content shows only then.
  root.style.opacity = "0";
  setTimeout(() => (root.style.opacity = ""), LONGEST_WAIT_FOR_SIZE_MS);
  const fit = () => {
    const { height } = root.getBoundingClientRect();
    const { readyState, fonts } = frame.document;
    // Scripts at the end of the body may be long in coming.
    const isStyled = readyState !== "loading" || frame.course?.isStyled;
    if (!isStyled || !height) return;
    if (fonts.status === "loading") return void fonts.ready.then(() => requestAnimationFrame(fit));
    setHeight(widget, iframe, Math.ceil(height));
    root.style.opacity = "";
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  observer.observe(root);
  observer.observe(widget);
  for (const step of ["course:styled", "readystatechange"]) frame.document.addEventListener(step, fit, { signal });
  addEventListener("resize", () => requestAnimationFrame(fit), { signal });
  signal.addEventListener("abort", () => observer.disconnect());
  fit();
}

/** A link to a widget shows it below the page's header, also after what is above has found its height. */
export function showIfLinkedTo(widget) {
  const [navigation] = performance.getEntriesByType("navigation");
  if (location.hash !== `#${encodeURIComponent(widget.id)}` || navigation?.type === "back_forward") return;
  const stop = new AbortController();
  const show = () => {
    const header = document.getElementById("quarto-header")?.offsetHeight ?? 0;
    widget.style.scrollMarginTop = `${header + 12}px`;
    if (!stop.signal.aborted) widget.scrollIntoView({ behavior: "instant" });
  };
  for (const action of ["wheel", "touchstart", "keydown", "pointerdown", "blur"]) addEventListener(action, () => stop.abort());
  const observer = new ResizeObserver(show);
  observer.observe(document.body);
  const settle = () => setTimeout(() => (show(), observer.disconnect()), 500);
  if (document.readyState === "complete") settle();
  else addEventListener("load", settle);
}
