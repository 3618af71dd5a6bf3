// Keeps an open page as the preview says that it should be.
import { edited, withSketch } from "./interim.js";
import { Mirror } from "./mirror.js";
import { reportSight } from "./sight.js";
import { showStatus } from "./status.js";
import { bringIntoView } from "./view.js";

const { page, html } = document.currentScript.dataset;
const mirror = new Mirror(document.currentScript);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

class OutOfDate extends Error {}

async function load(digest) {
  const response = await fetch(`/__html/${digest}`);
  if (!response.ok) throw new OutOfDate();
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// A browser allows few requests at a time, so only a page in view keeps one open.
async function nextState(version) {
  const path = page.split("/").map(encodeURIComponent).join("/");
  if (version && !document.hidden) return (await fetch(`/__next/${version}/${path}`)).json();
  if (version) await pause(500);
  return (await fetch(`/__state/${path}`)).json();
}

async function follow() {
  let built = await load(html);
  let shown = { html, interim: { edits: [], sketch: "" } };
  const reportSightSoon = reportSight(page);
  mirror.start(built.cloneNode(true));
  for (;;) {
    let state;
    try {
      state = await nextState(shown.version);
    } catch {
      await pause(1000); // The preview has stopped. It may come back.
      continue;
    }
    try {
      const { edits, sketch } = state.interim;
      if (state.html !== shown.html) built = await load(state.html);
      if (JSON.stringify([state.html, state.interim.edits, sketch]) !== JSON.stringify([shown.html, shown.interim.edits, shown.interim.sketch])) {
        const next = sketch ? withSketch(built, await load(sketch)) : edited(built, edits);
        const isFinal = !sketch && edits.length === 0;
        if (next && mirror.follow(next)) bringIntoView(mirror.changed, isFinal);
        else if (isFinal) return location.reload();
      }
    } catch (error) {
      if (error instanceof OutOfDate) continue;
      throw error;
    }
    if (shown.assets && !mirror.refresh(shown.assets, state.assets)) return location.reload();
    showStatus(state, mirror.changed);
    if (state.version !== shown.version) reportSightSoon();
    shown = state;
  }
}

addEventListener("DOMContentLoaded", () => follow().catch(() => location.reload()));
