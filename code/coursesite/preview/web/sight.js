// Tells the preview which sections are on the screen. A change of settings shows in those first.
const REST_MS = 150;

function headingsInSight() {
  if (window.Reveal?.isReady?.()) return [...document.querySelectorAll("section.present > :is(h1, h2)")];
  const headings = [...document.querySelectorAll("main section > :is(h1, h2)")];
  const tops = headings.map((heading) => heading.getBoundingClientRect().top);
  return headings.filter((_, index) => tops[index] < innerHeight && (tops[index + 1] ?? Infinity) > 0);
}

/** Gives a function that reports them again. */
export function reportSight(page) {
  let timer;
  const send = () => {
    const headings = headingsInSight().map((heading) => heading.textContent);
    fetch(`/__sight/${encodeURIComponent(JSON.stringify({ page, headings }))}`).catch(() => {});
  };
  const sendSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(send, REST_MS);
  };
  for (const type of ["scroll", "resize", "ready", "slidechanged"]) addEventListener(type, sendSoon);
  return sendSoon;
}
