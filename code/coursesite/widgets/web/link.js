// Carries a widget's settings in a link. They are an object: input id -> value. A button's value is
// its count of clicks.

export const BUTTONS = ".action-button, .bslib-task-button";

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function inLink(widget, { search } = location) {
  const ours = [...new URLSearchParams(search)].filter(([key]) => key.startsWith(`${widget}.`));
  return Object.fromEntries(ours.map(([key, text]) => [key.slice(widget.length + 1), parsed(text)]));
}

export function linkWith(widget, settings) {
  const link = new URL(location.href);
  for (const id of Object.keys(inLink(widget))) link.searchParams.delete(`${widget}.${id}`);
  for (const [id, value] of Object.entries(settings)) {
    const isPlainText = typeof value === "string" && parsed(value) === value;
    link.searchParams.set(`${widget}.${id}`, isPlainText ? value : JSON.stringify(value));
  }
  if (!document.querySelector(".reveal")) link.hash = widget; // Slides keep their place there.
  return link.href;
}
