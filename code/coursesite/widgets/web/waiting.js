/** How long nothing at all may arrive before a widget says so. */
export const PATIENCE_MS = 30_000;
export const LONGEST_WAIT_FOR_SIZE_MS = 2000;

export function hideUntilSized(widget) {
  widget.dataset.unsized = "";
  setTimeout(() => delete widget.dataset.unsized, LONGEST_WAIT_FOR_SIZE_MS);
}
