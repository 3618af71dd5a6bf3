// Measurements that `course check` takes inside a page.

import { textsIn } from "./legibility.js";

async function frames(count) {
  for (let i = 0; i < count; i++) await new Promise(requestAnimationFrame);
}

function loaded(root) {
  const images = [...root.querySelectorAll("img")];
  return Promise.allSettled([document.fonts.ready, ...images.map((image) => image.decode())]);
}

// One tab visits every page, and each must start as on a first visit.
if (window === top && location.host) localStorage.clear();

window.courseProbes = {
  slides() {
    Reveal.configure({ transition: "none", backgroundTransition: "none", fragments: false });
    return Reveal.getSlides().map((slide, index) => ({
      number: index + 1,
      title: slide.querySelector("h1, h2")?.textContent ?? "",
      background_is_embedded: slide.matches("[data-background-video], [data-background-iframe]"),
    }));
  },

  /** Resolves when the page has taken a new size. Widgets may draw again for it. */
  async settle() {
    await frames(4);
    for (const image of document.images) image.loading = "eager";
    if (!window.Reveal) await loaded(document);
  },

  texts(selector) {
    return textsIn(document.querySelector(selector) ?? document.body);
  },

  /** Something to know the widest thing by, if the page is wider than the screen. */
  tooWide() {
    const { scrollWidth, clientWidth } = document.documentElement;
    if (scrollWidth <= clientWidth + 1) return "";
    const reachesEdge = (part) => Math.abs(part.getBoundingClientRect().right - scrollWidth) <= 1;
    const parts = [...document.querySelectorAll("main *")];
    const spills = (part) => part.scrollWidth > clientWidth && getComputedStyle(part).overflowX === "visible";
    const widest = parts.find(reachesEdge) ?? parts.findLast(spills) ?? document.body;
    const start = widest.textContent.trim().split(/\s+/).slice(0, 5).join(" ").slice(0, 40);
    return start || widest.getAttribute("src") || `<${widest.localName}`;
  },

  /** Resolves when the other colour scheme is in full effect. */
  async toggleScheme() {
    quartoToggleColorScheme();
    const links = [...document.querySelectorAll("link.quarto-color-scheme[rel=stylesheet]")];
    const arrived = (link) => link.sheet ?? new Promise((end) => (link.onload = link.onerror = end));
    await Promise.all(links.map(arrived));
    // Widgets' frames take their colours from the page in the frame after.
    await frames(2);
    const inner = [...document.querySelectorAll("iframe")].map((frame) => frame.contentDocument);
    for (const fade of [document, ...inner].flatMap((each) => each?.getAnimations() ?? [])) {
      if (fade.transitionProperty) fade.finish();
    }
  },

  async goTo(number) {
    const slide = Reveal.getSlides()[number - 1];
    const { h, v } = Reveal.getIndices(slide);
    Reveal.slide(h, v ?? 0);
    const background = Object.assign(new Image(), { src: slide.dataset.backgroundImage ?? "" });
    await Promise.allSettled([loaded(slide), background.decode()]);
    Reveal.layout();
    if (slide.querySelector("iframe")) await frames(6);
  },

  overflow() {
    const slide = Reveal.getCurrentSlide();
    const { width, height } = Reveal.getConfig();
    const scrollers = [...slide.querySelectorAll("*")].filter((element) =>
      /auto|scroll/.test(getComputedStyle(element).overflow),
    );
    const cut = (e) => Math.max(e.scrollHeight - e.clientHeight, e.scrollWidth - e.clientWidth);
    const pixels = Math.max(
      slide.scrollHeight - height,
      slide.scrollWidth - width,
      ...scrollers.map(cut),
      // A stretched picture gives way to the text until nothing of it can be read.
      ...[...slide.querySelectorAll("img.r-stretch")].map((i) => height / 4 - i.offsetHeight),
    );
    return slide.classList.contains("scrollable") ? 0 : Math.round(pixels);
  },

  async violations(selector) {
    const values = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const options = { runOnly: { type: "tag", values }, resultTypes: ["violations"] };
    // A frame from another host is not fetched, so there is nothing in it to judge.
    const foreign = [...document.querySelectorAll("iframe")].filter((frame) => !frame.contentDocument);
    // An author can't mend the markup of a chart's library, or of a video's player.
    const exclude = [...foreign.filter((frame) => frame.title), ".course-output", ".video-js"];
    const context = { include: [selector ?? "html"], exclude };
    const { violations } = await axe.run(context, options);
    return violations.map(({ id, help, nodes }) => ({
      id,
      help,
      count: nodes.length,
      target: nodes[0].target.join(" "),
    }));
  },
};
