// Reads and sets the controls of a Shiny page. Settings are described in link.js.

import { BUTTONS } from "./link.js";

const MOST_CLICKS = 10_000;
const CLICKS_ONE_BY_ONE = 100;

function* controlsOf(frame) {
  for (const element of frame.document.querySelectorAll(".shiny-bound-input")) {
    const isSetting = element.closest(`.shiny-input-container, .shiny-tab-input, ${BUTTONS}`);
    if (!isSetting || element.matches("[type=password], [type=file]")) continue;
    const binding = frame.jQuery(element).data("shiny-input-binding");
    const read = () => {
      const value = binding.getValue(element);
      return value?.value ?? value ?? null;
    };
    yield { id: binding.getId(element), element, binding, isButton: element.matches(BUTTONS), read, value: read() };
  }
}

export const readSettings = (frame) => Object.fromEntries([...controlsOf(frame)].map(({ id, value }) => [id, value]));

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Shiny takes dates in another form than it gives them. */
function asMessage(element, value) {
  if (element.matches(".shiny-date-range-input")) return { start: value[0], end: value[1] };
  const toTime = { date: Date.parse, datetime: (seconds) => seconds * 1000 }[element.dataset.dataType];
  if (!toTime) return value;
  return Array.isArray(value) ? value.map((end) => toTime(end)) : toTime(value);
}

/** Whether the control took exactly this value. */
async function trySetting(frame, { element, binding, read }, value) {
  try {
    // Shiny knows only its own window's arrays for arrays.
    const message = frame.JSON.parse(JSON.stringify({ value: asMessage(element, value) }));
    await binding.receiveMessage(element, message);
  } catch {
    return false;
  }
  const { rangeOverflow, rangeUnderflow } = element.validity ?? {};
  const noChoice = value === null && element.matches("select:not([multiple]), .shiny-input-radiogroup");
  return same(read(), value) && !rangeOverflow && !rangeUnderflow && !noChoice;
}

/** A value that a control cannot take, as in a link that was cut short or edited, changes nothing. */
export async function setControls(frame, settings) {
  for (const control of [...controlsOf(frame)]) {
    const { id, isButton, value } = control;
    if (isButton || !Object.hasOwn(settings, id) || same(value, settings[id])) continue;
    if (!(await trySetting(frame, control, settings[id]))) await trySetting(frame, control, value);
  }
}

export const clicksIn = (value) => (Number.isInteger(value) && value > 0 && value <= MOST_CLICKS ? value : 0);

/** An app may count its clicks itself, so they are made again. `pause` waits between two. */
export async function replayClicks(frame, settings, pause) {
  for (const { id, element, isButton, value } of [...controlsOf(frame)]) {
    if (!isButton) continue;
    for (let left = clicksIn(settings[id]) - value; left > 0; left--) {
      frame.jQuery(element).triggerHandler("click");
      if (left <= CLICKS_ONE_BY_ONE) await pause();
    }
  }
}

/** The app's start may have redrawn or moved controls, and one control may bring another. */
export async function restoreAfterStart(frame, settings, settled) {
  await settled();
  for (let depth = 0; depth < 3; depth++) {
    const before = readSettings(frame);
    await setControls(frame, settings);
    await replayClicks(frame, settings, settled);
    if (same(before, readSettings(frame))) return;
    await settled();
  }
}
