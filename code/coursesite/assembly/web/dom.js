import { words } from "../../language/words.js";

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Does the work now, and again whenever the preview has changed the page in place. */
export function withContent(work) {
  work();
  document.addEventListener("course:patched", work);
}

/** The element that an address's fragment names. Slides are addressed as #/name. */
export function targetOf(hash) {
  try {
    return document.getElementById(decodeURIComponent(hash.replace(/^#\/?/, "")));
  } catch {
    return null;
  }
}

/** Gives the focus to something that is no control, so that reading and Tab go on from it. */
export function focusOn(place, frames = 60) {
  if (place.tabIndex < 0) place.tabIndex = -1;
  place.focus({ preventScroll: true });
  // What has just been unfolded can stay invisible for a moment, and then takes no focus.
  const isPending = document.activeElement !== place && getComputedStyle(place).visibility === "hidden";
  if (isPending && frames > 0) requestAnimationFrame(() => focusOn(place, frames - 1));
}

/** A modal dialog. When it closes, the browser returns the focus to where it was. */
export function openDialog(className, label, heading, ...content) {
  const close = element("button", { type: "button" }, words("Close"));
  const dialog = element(
    "dialog",
    { class: `course-dialog ${className}`, "aria-label": label },
    element("header", {}, heading, close),
    ...content,
  );
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog || target === close) dialog.close();
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const isPlainClick = (event) =>
  !(event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
