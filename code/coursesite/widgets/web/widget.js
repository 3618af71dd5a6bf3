// The element around a widget's frame: it starts Python, shows how that goes, and makes the link.

import { words } from "../../language/words.js";
import { reloadIfGone } from "../../runtime/browser/outdated.js";
import { followHeight, followTheme, showIfLinkedTo } from "./appearance.js";
import { runBundled } from "./bundled.js";
import { inLink, linkWith } from "./link.js";
import { clicksIn, readSettings, replayClicks, same, setControls } from "./settings.js";
import { runShinylive } from "./shinylive.js";
import { keepOnLeaving, keptFromLastVisit } from "./visit.js";
import { PATIENCE_MS, reveal } from "./waiting.js";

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
  #silence;
  #fromLink = {};

  connectedCallback() {
    if (this.#attempt) return;
    this.addEventListener("click", ({ target }) => {
      if (target.matches(".course-widget-retry")) this.#retry();
      if (target.matches(".course-widget-share")) this.#share();
    });
    this.addEventListener("load", ({ target }) => this.#frameLoaded(target), { capture: true });
    document.addEventListener("DOMContentLoaded", () => this.#showAgain());
    keepOnLeaving(this.id, () => (this.#failure?.inApp ? null : this.#settings()));
    const kept = keptFromLastVisit(this.id);
    if (!kept) this.#fromLink = inLink(this.id);
    this.#start(kept ?? { ...this.#fromLink });
    showIfLinkedTo(this);
    this.#catchUp();
  }

  get picture() {
    return this.querySelector("iframe");
  }

  /** This script may arrive after the frame has called on it. */
  #catchUp() {
    const frame = this.picture?.contentDocument?.defaultView;
    if (frame?.course) this.frameOpened(frame);
    if (frame?.course?.socket) this.controlsReady(frame);
    if (this.picture && (!frame || frame.document.readyState === "complete")) this.#frameLoaded(this.picture);
  }

  /** Called by the frame, before it paints. */
  frameOpened(frame) {
    // Moving an element, as slides do for printing, loads its frame again.
    if (this.#frame) this.#start(this.wanted);
    this.#frame = frame;
    if (Object.keys(this.wanted).length) this.#root.dataset.stale = "";
    followTheme(this, frame, this.#attempt.signal);
    followHeight(this, this.picture, frame, this.#attempt.signal);
    this.#showAgain();
  }

  get #root() {
    return this.picture?.contentDocument?.documentElement;
  }

  async #frameLoaded(iframe) {
    const shown = iframe.contentDocument;
    if (iframe !== this.picture || shown?.URL === "about:blank") return;
    const frame = shown?.defaultView;
    const scripts = frame?.course ? [...shown.querySelectorAll("script[src]")] : [];
    if (frame?.course && !scripts.length) return this.#controlsReady({ frame });
    if (frame?.Shiny?.createSocket) return;
    await Promise.all([iframe, ...scripts].map(({ src }) => reloadIfGone(src)));
    this.#lacksControls();
  }

  #lacksControls() {
    this.fail(new Error(words("The controls could not be downloaded. Check your connection.")));
  }

  /** The bar may not have been parsed yet when the state was set. */
  #showAgain() {
    if (this.#failure) this.fail(this.#failure);
    else if (this.dataset.widgetState !== "live") this.#show("loading", words("Loading Python…"));
  }

  /** Called by the frame, once Shiny has bound its controls. */
  async controlsReady(frame) {
    const { touched, clicks, socket } = frame.course;
    const root = frame.document.documentElement;
    const drawn = readSettings(frame);
    const changedEarly = Object.keys(drawn).filter((id) => touched.has(id));
    for (const id of changedEarly) this.wanted[id] = drawn[id];
    for (const { id } of clicks.splice(0)) this.wanted[id] = clicksIn(this.wanted[id]) + 1;
    const markIfStale = () =>
      root.toggleAttribute("data-stale", changedEarly.length > 0 || !same(readSettings(frame), drawn));

    const settings = { ...this.wanted };
    await setControls(frame, settings);
    frame.jQuery(frame.document).on("shiny:inputchanged", ({ name }) => {
      if ("live" in root.dataset || !(name in drawn)) return;
      if (this.#failure) root.dataset.stale = "";
      // While Python gives its first answers, a change may be the app's own doing.
      if (socket.request && !frame.document.hasFocus()) return;
      if (frame.document.hasFocus() || touched.has(name)) this.wanted[name] = readSettings(frame)[name];
      if (!socket.request) markIfStale();
    });
    await replayClicks(frame, settings, () => socket.settled());
    await socket.settled();
    markIfStale();
    if (this.#failure && !this.#failure.final) this.#resume();
    this.#controlsReady({ frame, socket });
  }

  /** The share of Python that has arrived. A running app may download more. */
  progress(share) {
    this.#silence.restart();
    this.querySelector("progress")?.setAttribute("value", 0.05 + 0.85 * share);
    if (this.dataset.widgetState === "live") this.toggleAttribute("data-downloading", share < 1);
  }

  /** The picture now follows the controls. */
  goLive() {
    const now = this.#settings(true);
    const unused = Object.entries(this.#fromLink).some(([id, value]) => same(value, this.wanted[id]) && !same(value, now[id]));
    this.#fromLink = {};
    this.#failure = null;
    this.#show("live", unused ? words("Some settings in this link could not be used.") : "");
    this.#root?.removeAttribute("data-stale");
    this.#root?.setAttribute("data-live", "");
  }

  /** After an error in one output, the others still follow the controls. */
  fail(error) {
    this.#failure = error;
    reveal(this);
    delete this.dataset.downloading;
    if (!error.inOutput) this.#root?.removeAttribute("data-live");
    if (error.inApp && !error.inOutput) this.#root?.setAttribute("data-stale", "");
    this.#show("failed", error.message);
  }

  #resume() {
    this.#failure = null;
    this.#showAgain();
  }

  #show(state, message) {
    this.dataset.widgetState = state;
    this.querySelector(".course-widget-status")?.replaceChildren(message);
  }

  #start(settings) {
    this.#attempt?.abort();
    const { signal } = (this.#attempt = new AbortController());
    this.wanted = settings;
    this.#frame = this.liveFrame = null;
    this.#resume();
    this.controls = new Promise((resolve) => (this.#controlsReady = resolve));
    this.#silence = alarm(this.controls, signal, () => this.#failure || this.#lacksControls());
    const run = this.dataset.runtime === "shinylive" ? runShinylive : runBundled;
    run(this, JSON.parse(this.dataset.config), signal).catch(
      (error) => signal.aborted || this.fail(Object.assign(error, { final: true })),
    );
  }

  /** Until the app runs, they include settings for controls that it has yet to make. */
  #settings(shownOnly = this.dataset.widgetState === "live") {
    const frame = this.liveFrame?.() ?? (this.#root && this.#frame);
    return { ...(!shownOnly && this.wanted), ...(frame?.Shiny?.shinyapp && readSettings(frame)) };
  }

  /** The settings stay, unless they may be what the app failed on. */
  #retry() {
    this.focus({ preventScroll: true }); // The button is about to go.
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
      button.textContent = words("Link copied");
      setTimeout(() => (button.textContent = words("Copy link")), 3000);
    } catch {
      // A page inside another site's frame is often denied the clipboard.
      Object.assign(this.querySelector(".course-widget-address"), { value: link, hidden: false }).select();
    }
  }
}

/** Rings if `awaited` has not resolved a long while after the last restart. */
function alarm(awaited, signal, ring) {
  let timer;
  let over = false;
  const restart = () => {
    clearTimeout(timer);
    timer = setTimeout(() => over || signal.aborted || ring(), PATIENCE_MS);
  };
  awaited.then(() => (over = true));
  restart();
  return { restart };
}

if (!customElements.get("course-widget")) customElements.define("course-widget", CourseWidget);
