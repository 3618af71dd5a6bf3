// Stands in the page, and speaks for a widget whose own script is late or lost.

import { words } from "../../language/words.js";
import { reloadIfGone } from "../../runtime/browser/outdated.js";
import { PATIENCE_MS, hideUntilSized, reveal } from "./waiting.js";

const widget = document.currentScript.parentElement;
const script = document.currentScript.previousElementSibling;
const isRunning = () => widget.matches(":defined");

async function giveUp() {
  if (isRunning()) return;
  await reloadIfGone(script.src);
  if (isRunning()) return;
  reveal(widget);
  widget.dataset.widgetState = "failed";
  widget.querySelector(".course-widget-status").textContent = words(
    "The controls could not be downloaded. Check your connection.",
  );
  widget.querySelector(".course-widget-retry").addEventListener("click", () => isRunning() || location.reload());
}

hideUntilSized(widget);
document.addEventListener("DOMContentLoaded", () => {
  if ("lost" in script.dataset) giveUp();
  script.addEventListener("error", giveUp);
  setTimeout(giveUp, PATIENCE_MS);
});
