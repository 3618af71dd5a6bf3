// Runs a widget on Shinylive, in a second frame that takes the picture's place once it is ready.

import { words } from "../../language/words.js";
import { followHeight, followTheme, setHeight } from "./appearance.js";
import { pythonError } from "./bundled.js";
import { replayClicks, restoreAfterStart, setControls } from "./settings.js";

const PATIENCE_MS = 180_000;
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

async function until(condition, signal) {
  for (let waited = 0; waited < PATIENCE_MS; waited += 25) {
    signal.throwIfAborted();
    const result = condition();
    if (result) return result;
    await sleep(25);
  }
  throw new Error(words("Shinylive did not start. Check your connection."));
}

/** Each Shinylive widget has its own interpreter, so it starts only when it is nearly in view. */
const nearlyInView = (element) =>
  new Promise((resolve) => {
    const seen = (entries) => entries.some((entry) => entry.isIntersecting) && resolve();
    new IntersectionObserver(seen, { rootMargin: "100%" }).observe(element);
  });

async function registerServiceWorker(page) {
  const script = new URL("../shinylive-sw.js", new URL(page, location.href));
  const registration = await navigator.serviceWorker?.register(script, { type: "module" }).catch(() => {});
  if (registration) return registration;
  throw new Error(words("Shinylive needs a service worker, which was blocked or could not be downloaded."));
}

/** A hidden output is never drawn, so it keeps its mark. */
const isIdle = (frame) =>
  frame?.Shiny?.shinyapp?.config &&
  ![...frame.document.querySelectorAll(".shiny-busy, .recalculating")].some((busy) => busy.getClientRects().length);

export async function runShinylive(widget, { root, page, mode, height, styles }, signal) {
  if (document.querySelector("[data-runtime=shinylive]") !== widget) await nearlyInView(widget);
  const registration = await registerServiceWorker(root + page);
  await until(() => registration.active?.state === "activated", signal);
  const iframe = Object.assign(document.createElement("iframe"), {
    src: root + page,
    title: widget.picture.title,
    className: "course-widget-waiting",
    height: mode === "viewer" ? widget.picture.offsetHeight || height : height,
  });
  widget.picture.after(iframe);
  signal.addEventListener("abort", () => iframe.remove());

  const inside = (selector) => iframe.contentDocument?.querySelector(selector);
  const started = () => {
    const failure = inside(".loading-wrapper-error");
    if (failure) throw new Error(words("Shinylive could not start the app. {cause}", { cause: failure.textContent.slice(-300) }));
    return mode.includes("viewer") ? isIdle(inside(".app-frame")?.contentWindow) : inside(".cm-editor");
  };
  await until(started, signal);

  const frame = inside(".app-frame")?.contentWindow;
  if (frame) {
    frame.frameElement.title = iframe.title;
    const link = Object.assign(frame.document.createElement("link"), { rel: "stylesheet" });
    frame.document.head.append(Object.assign(link, { href: new URL(root + styles, location.href) }));
    followTheme(widget, frame, signal);
    await widget.controls;
    if (Object.keys(widget.wanted).length) {
      // Shiny holds a changed value back for 250 ms.
      const settled = () => sleep(350).then(() => until(() => isIdle(frame), signal));
      await setControls(frame, widget.wanted);
      await replayClicks(frame, widget.wanted, () => sleep(20));
      await restoreAfterStart(frame, widget.wanted, settled);
    }
    widget.liveFrame = () => inside(".app-frame").contentWindow;
    frame.document.documentElement.dataset.live = "";
    frame.jQuery(frame.document).on("shiny:disconnected", () => {
      if (mode === "viewer" && !signal.aborted) widget.fail(pythonError(words("Python raised an error.")));
    });
  }
  widget.picture.hidden = true;
  iframe.className = "";
  if (mode === "viewer") followHeight(widget, iframe, frame, signal);
  else setHeight(widget, iframe, height);
  widget.goLive();
}
