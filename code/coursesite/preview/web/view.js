// Brings a change into view, once. A build that follows its own sketch moves nothing.
let shownText = null;
let hasShownInterim = false;

export function bringIntoView(changed, isFinal) {
  const deck = window.Reveal?.isReady?.() ? Reveal : null;
  const slide = deck?.getCurrentSlide();
  const inContent = changed.filter((element) => element.closest(".slides, main") && !element.closest("svg, style, aside.notes"));
  if (deck) deck.sync();
  const text = inContent[0]?.textContent;
  const target = text === shownText || (isFinal && hasShownInterim) ? null : inContent[0];
  hasShownInterim = !isFinal && (hasShownInterim || inContent.length > 0);
  shownText = text ?? shownText;
  if (deck) {
    const isHere = inContent.some((element) => slide.contains(element));
    const wanted = (isHere ? slide : target?.closest("section")) ?? slide;
    if (!wanted.isConnected) return deck.slide(deck.getIndices().h, deck.getIndices().v);
    const { h, v } = deck.getIndices(wanted);
    deck.slide(h, v, wanted === slide ? deck.getIndices().f : undefined);
  } else if (target && !inContent.some(isInView)) {
    target.scrollIntoView({ block: "center", behavior: "instant" });
  }
}

function isInView(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}
