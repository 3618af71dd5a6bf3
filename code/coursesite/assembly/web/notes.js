// Pages that are read: a skip link, contents on a phone, enlarged figures, focus and printing.

import { words } from "../../language/words.js";
import { element, focusOn, isPlainClick, openDialog, targetOf, withContent } from "./dom.js";
import { offerSearch } from "./search.js";

function addSkipLink() {
  const main = document.querySelector("main[id]");
  if (!main || document.querySelector(".course-skip")) return;
  const link = element("a", { class: "course-skip", href: `#${main.id}` }, words("Skip to content"));
  document.body.prepend(link);
}

/** Quarto's table of contents is in the margin, which a phone lacks. */
function addContentsButton() {
  document.querySelector(".course-contents-button")?.remove();
  const contents = document.querySelector(".sidebar #TOC > ul");
  if (!contents) return;
  const label = words("Contents");
  const button = element("button", { type: "button", class: "course-contents-button" }, label);
  button.toggleAttribute("data-above-banner", Boolean(document.querySelector(".course-staff")));
  button.addEventListener("click", () => showContents(contents.cloneNode(true), label));
  document.getElementById("quarto-content").before(button);
}

function showContents(list, label) {
  const current = [...list.querySelectorAll("a.active")].at(-1);
  for (const part of [list, ...list.querySelectorAll("[id], [class]")]) {
    part.removeAttribute("id");
    part.removeAttribute("class");
  }
  const dialog = openDialog("course-contents", label, element("h2", {}, label), list);
  list.addEventListener("click", ({ target }) => target.closest("a") && dialog.close());
  current?.setAttribute("aria-current", "location");
  current?.focus();
}

function enlargeFigure({ target, defaultPrevented }) {
  if (defaultPrevented || !target.matches?.("main img.course-figure, main figure img")) return;
  if (target.closest("a, button, summary, label")) return;
  // `src` is the figure as its author drew it, also where a phone shows the narrow one.
  const image = element("img", { src: target.src, alt: target.alt, class: target.className });
  image.style.setProperty("--course-drawn", `${target.getAttribute("width") ?? 0}px`);
  const label = words("Enlarged figure");
  openDialog("course-enlarged", label, "", element("div", { tabindex: 0 }, image));
}

/** The link that the reader last followed within the page, and the address before it. */
let departure;

function followLink(event) {
  const link = event.target.closest?.("a[href*='#']");
  if (!link || !isPlainClick(event) || link.pathname !== location.pathname) return;
  const place = targetOf(link.hash);
  if (!place || event.defaultPrevented || link.matches("[data-bs-toggle], [role=tab]")) return;
  document.querySelector(".course-return")?.remove();
  departure = { link, from: location.href };
  if (link.matches("[role=doc-biblioref]")) {
    const label = words("Back to the text");
    const back = element("button", { type: "button", class: "course-return" }, label);
    back.addEventListener("click", returnToLink);
    place.append(back);
  }
  setTimeout(() => focusOn(place));
}

function returnToLink() {
  document.querySelector(".course-return")?.remove();
  departure.link.scrollIntoView({ block: "center" });
  departure.link.focus({ preventScroll: true });
}

function returnFocusOnBack() {
  const isBack = departure?.from === location.href && departure.link.href !== location.href;
  // After the browser has put the focus on the old address's own target.
  if (isBack && departure.link.closest("main")) setTimeout(returnToLink);
}

/** Quarto's folded callouts answer only to a mouse. */
function makeCalloutsButtons() {
  for (const header of document.querySelectorAll(".callout-header[data-bs-toggle]")) {
    header.setAttribute("role", "button");
    header.tabIndex = 0;
  }
}

function pressCallout(event) {
  if (!event.target.matches(".callout-header") || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  event.target.click();
}

/** Browsers print no background, so paper gets the light theme that lies under the dark one. */
function printLight() {
  if (!document.querySelector("link.quarto-color-alternate[data-mode=dark]")) return;
  for (const sheet of document.querySelectorAll("link.quarto-color-alternate")) {
    sheet.media = "screen";
  }
}

/** Printing does not wait for an image that was put off. */
function loadRemainingImages() {
  for (const image of document.querySelectorAll("img[loading=lazy]")) image.loading = "eager";
}

export function improveNotes() {
  withContent(addSkipLink);
  withContent(addContentsButton);
  withContent(makeCalloutsButtons);
  withContent(printLight);
  offerSearch();
  addEventListener("click", enlargeFigure);
  addEventListener("click", followLink);
  addEventListener("popstate", returnFocusOnBack);
  addEventListener("keydown", pressCallout);
  addEventListener("load", () => withContent(loadRemainingImages));
}
