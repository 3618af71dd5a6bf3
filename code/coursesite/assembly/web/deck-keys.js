// Who gets a key on a slide. PageDown and PageUp always turn the deck, and Escape leaves a control.
// Any other key stays with a control that has a use for it. This holds inside widgets' frames too.

const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"];
const PRESSED = "button, summary, [type=checkbox], [type=radio], [type=button], [type=submit]";
const PLAIN = "html, body, iframe, a:not([role]), [tabindex='-1']:not([contenteditable])";

let focusedByPointer = false;

function hasUseFor(control, key) {
  if (key === "PageDown" || key === "PageUp") return false;
  // After a click on an answer, a clicker's arrows must not choose another.
  if (control.matches("[type=radio]") && ARROWS.includes(key)) {
    return !focusedByPointer || key === "ArrowUp" || key === "ArrowDown";
  }
  return control.matches(PRESSED) ? key === " " : !control.matches(PLAIN);
}

function takeKeysBack() {
  document.activeElement?.blur();
  window.focus();
}

function onKey(event) {
  const { key, target } = event;
  if (key === "Tab") focusedByPointer = false;
  const inFrame = target.ownerDocument !== document;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (!inFrame && !target.closest(".slides")) return;
  if (key === "Escape") {
    takeKeysBack();
    if (!inFrame) event.stopPropagation(); // reveal.js would open its overview.
  } else if ([...ARROWS, "PageDown", "PageUp", " "].includes(key) && !hasUseFor(target, key)) {
    event.preventDefault();
    event.stopPropagation();
    takeKeysBack();
    Reveal.triggerKey(event.keyCode);
  }
}

const onPointer = () => (focusedByPointer = true);
// The focus has gone into a frame, which may be a new one.
const onBlur = () => setTimeout(listenEverywhere);
const listenEverywhere = () => listenIn(window);

function listenIn(view) {
  view.addEventListener("keydown", onKey, true);
  view.addEventListener("pointerdown", onPointer, true);
  view.addEventListener("blur", onBlur);
  view.document.addEventListener("load", listenEverywhere, true);
  for (const frame of view.document.querySelectorAll("iframe")) {
    if (frame.contentDocument) listenIn(frame.contentWindow);
  }
}

export function shareKeys() {
  const own = Reveal.getConfig().keyboardCondition;
  Reveal.configure({
    keyboardCondition(event) {
      const control = document.activeElement;
      if (control?.closest(".slides") && hasUseFor(control, event.key)) return false;
      return typeof own !== "function" || own(event);
    },
  });
  listenEverywhere();
}
