// Reads and sets the controls of a Shiny page, and carries them in a link.
// Settings are an object: input id -> value. A button's value is its count of clicks.

const BUTTONS = ".action-button, .bslib-task-button";
const MOST_CLICKS = 10_000;
const CLICKS_ONE_BY_ONE = 100;

function* controlsOf(frame) {
  for (const element of frame.document.querySelectorAll(".shiny-bound-input")) {
    const isSetting = element.closest(`.shiny-input-container, .shiny-tab-input, ${BUTTONS}`);
    if (!isSetting || element.matches("[type=password], [type=file]")) continue;
    const binding = frame.jQuery(element).data("shiny-input-binding");
    const value = binding.getValue(element);
    const isButton = element.matches(BUTTONS);
    yield { id: binding.getId(element), element, binding, isButton, value: value?.value ?? value };
  }
}

export const readSettings = (frame) =>
  Object.fromEntries([...controlsOf(frame)].map(({ id, value }) => [id, value]));

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Shiny takes dates in another form than it gives them. */
function asMessage(element, value) {
  if (element.matches(".shiny-date-range-input")) return { start: value[0], end: value[1] };
  const toTime = { date: Date.parse, datetime: (seconds) => seconds * 1000 }[element.dataset.dataType];
  if (!toTime) return value;
  return Array.isArray(value) ? value.map((end) => toTime(end)) : toTime(value);
}

export async function setControls(frame, settings) {
  for (const { id, element, binding, isButton, value } of [...controlsOf(frame)]) {
    if (isButton || !(id in settings) || same(value, settings[id])) continue;
    try {
      // Shiny knows only its own window's arrays for arrays.
      const message = frame.JSON.parse(JSON.stringify({ value: asMessage(element, settings[id]) }));
      await binding.receiveMessage(element, message);
    } catch {
      // A link that was cut short or edited leaves this control as it is.
    }
  }
}

/** An app may count its clicks itself, so they are made again. `pause` waits between two. */
export async function replayClicks(frame, settings, pause) {
  for (const { id, element, isButton, value } of [...controlsOf(frame)]) {
    if (!isButton) continue;
    for (let left = Math.min(settings[id], MOST_CLICKS) - value; left > 0; left--) {
      frame.jQuery(element).triggerHandler("click");
      if (left <= CLICKS_ONE_BY_ONE) await pause();
    }
  }
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function settingsInLink(widget) {
  const ours = [...new URLSearchParams(location.search)].filter(([key]) => key.startsWith(`${widget}.`));
  return Object.fromEntries(ours.map(([key, text]) => [key.slice(widget.length + 1), parsed(text)]));
}

export function linkWith(widget, settings) {
  const link = new URL(location.href);
  for (const id of Object.keys(settingsInLink(widget))) link.searchParams.delete(`${widget}.${id}`);
  for (const [id, value] of Object.entries(settings)) {
    link.searchParams.set(`${widget}.${id}`, parsed(value) === value && typeof value === "string" ? value : JSON.stringify(value));
  }
  if (!document.querySelector(".reveal")) link.hash = widget; // Slides keep their place there.
  return link.href;
}
