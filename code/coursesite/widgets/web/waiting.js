/** How long nothing at all may arrive before a widget says so. */
export const PATIENCE_MS = 30_000;
export const LONGEST_WAIT_FOR_SIZE_MS = 2000;

export function hideUntilSized(widget) {
  widget.dataset.unsized = "";
  markHolders();
  setTimeout(() => reveal(widget), LONGEST_WAIT_FOR_SIZE_MS);
}

export function reveal(widget) {
  if (!("unsized" in widget.dataset)) return;
  delete widget.dataset.unsized;
  markHolders();
}

/** `:has()` could say this, but would have the whole page styled again at every change. */
function markHolders() {
  for (const holder of document.querySelectorAll("[data-holds-unsized]")) delete holder.dataset.holdsUnsized;
  for (const widget of document.querySelectorAll("course-widget[data-unsized]:not(.reveal *)")) {
    for (let holder = widget; holder !== document.body; holder = holder.parentElement) holder.dataset.holdsUnsized = "";
  }
}
