// Mends reveal.js where it fails a lecturer, or a student on a phone.

import { words } from "../../language/words.js";
import { shareKeys } from "./deck-keys.js";
import { withContent } from "./dom.js";

const USUAL = { width: 1280, height: 720, margin: 0.12 };
const TALL = { margin: 0.06, mostHeight: 960, footerPixels: 36 };

const isPaged = () => !Reveal.isScrollView();
const isSetTo = (options) =>
  Object.entries(options).every(([name, value]) => Reveal.getConfig()[name] === value);

/** On a screen that is taller than 16:9, slides grow into the room, and figures with them. */
function fitScreen() {
  const scale = (innerWidth * (1 - TALL.margin)) / USUAL.width;
  const room = Math.floor((innerHeight - 2 * TALL.footerPixels) / scale);
  const tall = { margin: TALL.margin, height: Math.min(room, TALL.mostHeight) };
  const wanted = room >= USUAL.height ? tall : USUAL;
  if (!isSetTo(wanted)) Reveal.configure(wanted);
}

function keepFocusOnShownSlide() {
  const allShown = !isPaged() || Reveal.isOverview();
  for (const slide of document.querySelectorAll(".slides section:not(.stack)")) {
    if (slide.parentElement.matches(".slides, .stack, .scroll-page-content")) {
      slide.inert = !allShown && slide !== Reveal.getCurrentSlide();
    }
  }
}

/** reveal.js would enter each part at the slide where it was last left. */
function forgetPlacesInParts() {
  if (Reveal.getConfig().navigationMode !== "linear") return;
  for (const part of Reveal.getHorizontalSlides()) part.removeAttribute("data-previous-indexv");
}

/** The link leads to this slide's section, or to the last one before it that the notes have. */
function linkToNotes() {
  const slides = [...document.querySelectorAll(".slides section.slide")];
  const passed = slides.slice(0, slides.indexOf(Reveal.getCurrentSlide()) + 1);
  const shared = passed.findLast((slide) => slide.id && !("slidesOnly" in slide.dataset));
  const id = shared?.querySelector("#refs") ? "refs" : shared?.id;
  for (const link of document.querySelectorAll(".footer a")) {
    if (link.textContent === words("Notes") && link.host === location.host) link.hash = id ?? "";
  }
}

/** The menu can't be named or scrolled from the keyboard, and may quote a slide's notes. */
function mendMenu() {
  document.querySelector(".slide-menu-button a")?.setAttribute("aria-label", words("Menu"));
  for (const panel of document.querySelectorAll(".slide-menu-panel")) panel.tabIndex = 0;
  for (const item of document.querySelectorAll(".slide-menu [data-slide-h]")) {
    const slide = Reveal.getSlide(Number(item.dataset.slideH), Number(item.dataset.slideV ?? 0));
    const title = item.querySelector(".slide-menu-item-title");
    const isQuoted = !slide?.dataset.menuTitle && !slide?.querySelector(":is(h1, h2):not(:empty)");
    if (title && isQuoted && slide?.querySelector("aside.notes")) title.textContent = "…";
  }
}

function start() {
  if (Reveal.isPrintView()) return;
  // Under `course present`, the notes are for the speaker view alone.
  const isStaffCopy = document.querySelector(".course-staff");
  if (!isStaffCopy && !isSetTo({ showNotes: false })) Reveal.configure({ showNotes: false });
  if (matchMedia("(hover: none)").matches) Reveal.configure({ controls: true });
  if (isSetTo(USUAL)) {
    if (isPaged()) fitScreen();
    addEventListener("resize", () => isPaged() && fitScreen());
  }
  for (const work of [keepFocusOnShownSlide, forgetPlacesInParts, linkToNotes]) {
    withContent(work);
    Reveal.on("slidechanged", work);
  }
  Reveal.on("overviewshown", keepFocusOnShownSlide);
  Reveal.on("overviewhidden", keepFocusOnShownSlide);
  // Changing to the scrolling view sends no event.
  const views = new MutationObserver(keepFocusOnShownSlide);
  views.observe(Reveal.getViewportElement(), { attributeFilter: ["class"] });
  mendMenu();
  Reveal.on("menu-ready", mendMenu);
  shareKeys();
}

export function improveDeck() {
  // reveal.js forbids zooming.
  document.querySelector("meta[name=viewport]").content = "width=device-width, initial-scale=1";
  if (Reveal.isReady()) start();
  else Reveal.on("ready", start);
}
