// Shows the build's error over the page, and marks outputs while their code runs again.
const OUTPUTS = ".cell-output, .cell-output-display, .slides img";

function banner(id, role, colour) {
  const element = Object.assign(document.createElement("pre"), { id });
  element.setAttribute("role", role);
  element.style.cssText = `position: fixed; inset: auto 0 0; z-index: 9999; max-height: 50vh;
    margin: 0; padding: 0.6rem 1rem; overflow: auto; white-space: pre-wrap; color: #fff;
    background: ${colour}`;
  return (text) => {
    if (element.textContent !== text) element.textContent = text;
    if (!text) element.remove();
    else if (!element.isConnected) document.documentElement.append(element);
  };
}

const showError = banner("course-preview-error", "alert", "#7a1016");
const showRunning = banner("course-preview-running", "status", "#444");
let fades = [];

export function showStatus({ error, is_running: isRunning, interim }, changed) {
  showError(error);
  showRunning(isRunning && !error ? "Running. Faded outputs, and numbers in the text, are out of date." : "");
  for (const fade of fades) fade.cancel();
  const isFresh = (output) => interim.sketch && changed.some((part) => part.contains(output) || output.contains(part));
  const stale = isRunning ? [...document.querySelectorAll(OUTPUTS)].filter((output) => !isFresh(output)) : [];
  // An animation leaves no mark on the element.
  fades = stale.map((output) => output.animate({ opacity: 0.35 }, { fill: "forwards" }));
}
