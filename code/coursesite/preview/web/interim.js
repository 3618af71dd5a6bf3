// The page to show until its build is done, made from the last built one.
const CONTENT = ".slides, main";
const FRAME = ["#quarto-header", "#quarto-sidebar", "nav.page-navigation", "body > footer"];
const THEME = ["link#quarto-bootstrap", "link#quarto-text-highlighting-styles", "link[href*='/dist/theme/']"];
const SKETCHED = ["title", CONTENT, ...FRAME, ...THEME];
const LAYOUT = ["body", "#quarto-content"];
const MARGIN = "#quarto-margin-sidebar";
const SUBSECTIONS = ":scope > section.level2";

export function edited(built, edits) {
  const page = built.cloneNode(true);
  const targets = edits.map(({ tag, text }) =>
    [...page.querySelector(CONTENT).querySelectorAll(tag)].filter(
      (element) => element.textContent.replace(/\s/g, "") === text,
    ),
  );
  if (targets.some((found) => found.length !== 1)) return null;
  edits.forEach(({ action, html }, index) => {
    const [element] = targets[index];
    if (action === "fill") element.innerHTML = html;
    else if (action === "remove") element.remove();
    else element.insertAdjacentHTML(action === "after" ? "afterend" : "beforebegin", html);
  });
  return page;
}

export function withSketch(built, sketch) {
  const page = built.cloneNode(true);
  // Formulas of both draw their letters from these.
  const glyphs = (from) => [...from.querySelectorAll("svg[style*='none']:has(> defs)")];
  const shared = [...glyphs(page), ...glyphs(sketch)].map((svg) => svg.cloneNode(true));
  for (const marker of [...sketch.querySelectorAll(".course-kept")].reverse()) {
    const section = marker.parentElement;
    const kept = built.getElementById(section.id)?.cloneNode(true);
    if (!kept || marker.previousElementSibling !== section.querySelector("h1, h2")) return null;
    for (const inner of kept.querySelectorAll(SUBSECTIONS)) inner.remove();
    kept.append(...section.querySelectorAll(SUBSECTIONS));
    section.replaceWith(kept);
  }
  for (const selector of LAYOUT) {
    const [old, next] = [page, sketch].map((each) => each.querySelector(selector));
    if (old && next?.className) old.className = next.className;
  }
  // It holds the table of contents, and comes and goes with it.
  const [margin, newMargin] = [page, sketch].map((each) => each.querySelector(MARGIN));
  if (newMargin) (margin ?? page.querySelector(CONTENT)).before(newMargin);
  margin?.remove();
  for (const selector of SKETCHED) {
    const [olds, news] = [page, sketch].map((each) => each.querySelectorAll(selector));
    if (olds.length === news.length) olds.forEach((old, index) => old.replaceWith(news[index]));
  }
  page.querySelector(CONTENT)?.after(...shared);
  return page;
}
