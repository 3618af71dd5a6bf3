// Keeps a widget's settings in the tab, for when the reader comes Back or a deploy reloads the page.

const keyOf = (widget) => `course-widget ${location.pathname}${location.search} ${widget}`;

/** `settings` is asked when the page is left. */
export function keepOnLeaving(widget, settings) {
  let reloadIsOurs = false;
  addEventListener("course-reload", () => (reloadIsOurs = true));
  addEventListener("pagehide", () => {
    try {
      sessionStorage.setItem(keyOf(widget), JSON.stringify({ settings: settings(), reloadIsOurs }));
    } catch {
      // Storage is switched off.
    }
  });
}

/** A reload that the reader asked for starts afresh. */
export function keptFromLastVisit(widget) {
  try {
    const { settings, reloadIsOurs } = JSON.parse(sessionStorage.getItem(keyOf(widget)));
    const [{ type }] = performance.getEntriesByType("navigation");
    return type === "back_forward" || reloadIsOurs ? settings : null;
  } catch {
    return null;
  }
}
