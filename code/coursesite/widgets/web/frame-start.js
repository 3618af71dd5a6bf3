// Runs first in a frame. The controls show long before Shiny's script arrives, so this notes what
// the reader does to them, and the picture is dimmed as soon as it may not match.

import { BUTTONS, inLink } from "./link.js";

const root = document.documentElement;
const widget = window.frameElement?.closest("course-widget");
/** `touched` has the ids of controls, and `clicks` the buttons that were pressed before they worked. */
window.course = { touched: new Set(), clicks: [], socket: null, isStyled: false, markStyled };

function markStyled() {
  window.course.isStyled = true;
  document.dispatchEvent(new Event("course:styled"));
}

function dim() {
  if (!("live" in root.dataset)) root.dataset.stale = "";
}

/** Whether the event was in a control. */
function note({ target }) {
  const control = target.closest(".shiny-input-container");
  for (const { id } of control ? [control, ...control.querySelectorAll("[id]")] : []) window.course.touched.add(id);
  return Boolean(control);
}

function onClick({ target }) {
  const button = target.closest(BUTTONS);
  if (!button) return;
  if (!button.matches(".shiny-bound-input")) window.course.clicks.push(button);
  dim();
}

addEventListener("input", (event) => note(event) && dim(), { capture: true });
// Controls that Shiny draws itself have no `input` event, and a finger gives them no focus.
addEventListener("pointerdown", (event) => window.course.socket && note(event), { capture: true });
addEventListener("click", onClick, { capture: true });
if (widget && Object.keys(inLink(widget.id, parent.location)).length) dim();
// Before anything is painted, the page gives this frame its colours.
widget?.frameOpened?.(window);
