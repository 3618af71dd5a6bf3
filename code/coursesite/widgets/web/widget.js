// The element around a widget's frame: it starts Python, shows how that goes, and makes the link.

import { LONGEST_WAIT_FOR_SIZE_MS, followHeight, followTheme } from "./appearance.js";
import { runBundled } from "./bundled.js";
import { linkWith, readSettings, replayClicks, same, setControls, settingsInLink } from "./settings.js";
import { runShinylive } from "./shinylive.js";

class CourseWidget extends HTMLElement {
  /** Resolves when the picture's controls work. */
  controls;
  /** Settings from the link or the reader, which the app must get when it starts. */
  wanted;
  /** On Shinylive, gives the window of the running app. */
  liveFrame;
  #attempt;
  #controlsReady;
  #frame;
  #failure;

  connectedCallback() {
    if (this.#attempt) return;
    this.dataset.unsized = "";
    setTimeout(() => delete this.dataset.unsized, LONGEST_WAIT_FOR_SIZE_MS);
    this.addEventListener("click", ({ target }) => {
      if (target.matches(".course-widget-retry")) this.#retry();
      if (target.matches(".course-widget-share")) this.#share();
    });
    this.addEventListener("load", ({ target }) => this.#frameLoaded(target), { capture: true });
    this.#start(settingsInLink(this.id));
    document.addEventListener("DOMContentLoaded", () => this.#showAgain());
  }

  get picture() {
    return this.querySelector("iframe");
  }

  /** Called by the frame, before it paints. */
  frameOpened(frame) {
    // Moving an element, as slides do for printing, loads its frame again.
    if (this.#frame) this.#start(this.wanted);
    this.#frame = frame;
    followTheme(this, frame, this.#attempt.signal);
    followHeight(this, this.picture, frame, this.#attempt.signal);
    this.#showAgain();
  }

  #frameLoaded(iframe) {
    if (iframe !== this.picture || iframe.contentDocument?.URL === "about:blank") return;
    const shown = this.#frame && iframe.contentDocument;
    const lacksScripts = shown?.querySelector("script[src]") && !this.#frame.Shiny?.createSocket;
    if (!shown || lacksScripts) this.fail(new Error("The controls could not be downloaded. Check your connection."));
  }

  /** The bar may not have been parsed yet when the state was set. */
  #showAgain() {
    if (this.#failure) this.fail(this.#failure);
    else if (this.dataset.widgetState !== "live") this.show("loading", "Loading Python…");
  }

  /** Called by the frame, once Shiny has bound its controls. */
  async controlsReady(frame, socket) {
    const defaults = readSettings(frame);
    const fromLink = { ...this.wanted };
    const root = frame.document.documentElement;
    frame.jQuery(frame.document).on("shiny:inputchanged", ({ name }) => {
      // While Python gives its first answers, a change may be the app's own doing.
      if ("live" in root.dataset || !(name in defaults) || (socket.request && !frame.document.hasFocus())) return;
      const now = readSettings(frame);
      this.wanted[name] = now[name];
      root.toggleAttribute("data-stale", !same(now, defaults));
    });
    await setControls(frame, fromLink);
    await replayClicks(frame, fromLink, () => socket.settled());
    await socket.settled();
    this.#controlsReady({ frame, socket });
  }

  progress(fraction) {
    this.querySelector("progress")?.setAttribute("value", 0.05 + 0.85 * fraction);
  }

  show(state, message = "") {
    this.dataset.widgetState = state;
    this.querySelector(".course-widget-status")?.replaceChildren(message);
    if (state !== "live") return;
    this.#failure = null;
    const root = this.#frame?.document.documentElement;
    root?.removeAttribute("data-stale");
    root?.setAttribute("data-live", "");
  }

  fail(error) {
    this.#failure = error;
    delete this.dataset.unsized;
    this.show("failed", error.message);
  }

  #start(settings) {
    this.#attempt?.abort();
    const { signal } = (this.#attempt = new AbortController());
    this.wanted = settings;
    this.#frame = this.#failure = this.liveFrame = null;
    this.show("loading", "Loading Python…");
    this.controls = new Promise((resolve) => (this.#controlsReady = resolve));
    const run = this.dataset.runtime === "shinylive" ? runShinylive : runBundled;
    run(this, JSON.parse(this.dataset.config), signal).catch((error) => signal.aborted || this.fail(error));
  }

  #settings() {
    const frame = this.liveFrame?.() ?? this.#frame;
    return { ...(this.dataset.widgetState !== "live" && this.wanted), ...(frame?.jQuery && readSettings(frame)) };
  }

  /** The settings stay, unless they may be what the app failed on. */
  #retry() {
    this.#start(this.#failure?.inApp ? {} : this.#settings());
    this.picture.hidden = false;
    this.picture.contentWindow.location.replace(this.picture.src);
  }

  async #share() {
    const link = linkWith(this.id, this.#settings());
    history.replaceState(history.state, "", link);
    try {
      await navigator.clipboard.writeText(link);
      const button = this.querySelector(".course-widget-share");
      button.textContent = "Link copied";
      setTimeout(() => (button.textContent = "Copy link"), 3000);
    } catch {
      // A page inside another site's frame is often denied the clipboard.
      Object.assign(this.querySelector(".course-widget-address"), { value: link, hidden: false }).select();
    }
  }
}

if (!customElements.get("course-widget")) customElements.define("course-widget", CourseWidget);
