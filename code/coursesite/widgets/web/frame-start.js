// Runs first in a frame. The controls show long before Shiny's script arrives, so this notes what
// the reader does to them, and the picture is dimmed as soon as it may not match.

import { BUTTONS, inLink } from "./link.js";

const root = document.documentElement;
const widget = window.frameElement?.closest("course-widget");
/** `touched` has the ids of controls, and `clicks` the buttons that were pressed before they worked. */
window.course = { touched: new Set(), clicks: [], socket: null };

function dim() {
  if (!("live" in root.dataset)) root.dataset.stale = "";
}

function onChange({ target }) {
  const control = target.closest(".shiny-input-container");
  if (!control || "live" in root.dataset) return;
  for (const { id } of [control, ...control.querySelectorAll("[id]")]) window.course.touched.add(id);
  dim();
}

function onClick({ target }) {
  const button = target.closest(BUTTONS);
  if (!button) return;
  if (!button.matches(".shiny-bound-input")) window.course.clicks.push(button);
  dim();
}

addEventListener("input", onChange, { capture: true });
addEventListener("click", onClick, { capture: true });
if (widget && Object.keys(inLink(widget.id, parent.location)).length) dim();
// Before anything is painted, the page gives this frame its colours.
widget?.frameOpened?.(window);
