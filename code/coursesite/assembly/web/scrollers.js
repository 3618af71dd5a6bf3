// What scrolls sideways says so, and is reachable by keyboard. A table keeps its row labels.

const SCROLLERS = `.course-table, .course-picture, .course-maths, div.sourceCode, pre, pre code,
  .cell-output, .cell-output-display, .cell-output-display > div`;
const LEAST_TEXT_PIXELS = 12;
// As a share of the view. A wider label would hide the numbers.
const WIDEST_LABEL = 0.7;

function markEdges(scroller) {
  const passed = Math.abs(scroller.scrollLeft);
  const left = scroller.scrollWidth - scroller.clientWidth - passed;
  scroller.toggleAttribute("data-more-before", passed > 1);
  scroller.toggleAttribute("data-more-after", left > 1);
}

/** The cells of the first column. Below one that spans rows, a row starts in the second. */
function markRowLabels(table, view) {
  let covered = 0;
  for (const { cells } of table.rows) {
    if (covered > 0) covered--;
    else if (cells.length) {
      const [{ classList, colSpan, rowSpan, offsetWidth }] = cells;
      classList.toggle("course-row-note", colSpan > 1);
      classList.toggle("course-row-label", colSpan === 1 && offsetWidth < WIDEST_LABEL * view);
      covered = rowSpan - 1;
    }
  }
}

/** Graphviz and Mermaid draw into the page. Their text stays legible as a figure's does. */
function keepDiagramLegible(holder) {
  for (const diagram of holder.querySelectorAll("figure svg[viewBox]:not(svg *, .math *)")) {
    const labels = [...diagram.querySelectorAll("text, foreignObject span")];
    const size = Math.min(...labels.map((label) => parseFloat(getComputedStyle(label).fontSize)));
    if (!labels.length || diagram.closest(".reveal, .course-picture")) continue;
    const least = (diagram.viewBox.baseVal.width * LEAST_TEXT_PIXELS) / size;
    diagram.parentElement.classList.add("course-picture");
    diagram.style.setProperty("--course-least", `${Math.ceil(least)}px`);
    sizes.observe(diagram.parentElement);
  }
}

function measure(scroller) {
  if (!scroller) return;
  keepDiagramLegible(scroller);
  markEdges(scroller);
  if (scroller.scrollWidth <= scroller.clientWidth + 1) return;
  if (getComputedStyle(scroller).overflowX === "visible") return;
  scroller.tabIndex = 0;
  if (!scroller.matches(".course-table")) return;
  scroller.style.setProperty("--course-view", `${scroller.clientWidth}px`);
  for (const table of scroller.querySelectorAll(":scope > table")) {
    markRowLabels(table, scroller.clientWidth);
  }
}

// In the next frame, since the marks can change sizes.
const sizes = new ResizeObserver((entries) => {
  requestAnimationFrame(() => entries.forEach(({ target }) => measure(target.closest(SCROLLERS))));
});

export function watchScrollers() {
  sizes.disconnect();
  const contents = ".course-table > table, .course-picture img";
  for (const each of document.querySelectorAll(`${SCROLLERS}, ${contents}`)) sizes.observe(each);
}

addEventListener("scroll", ({ target }) => target.matches?.(SCROLLERS) && markEdges(target), true);
