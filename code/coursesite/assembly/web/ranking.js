// Orders the sections in search.json for a query, and cuts their snippets.

const BETWEEN = "[^\\p{L}\\p{N}]";
// In these scripts a word may begin anywhere.
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const SNIPPET_LETTERS = 170;

/** Without case or accents, and of the same length, so that positions carry over. */
export function fold(text) {
  const bare = (letter) => letter.normalize("NFD")[0];
  return text.replace(/[\u00c0-\u052f\u1e00-\u1fff]/g, bare).toLowerCase();
}

/** "weights" also finds "weighting", and "standardise" finds "standardize". */
function stem(word) {
  const cut = word.replace(/(?<=\p{L}{4})(ing|ed|es|s|e)$/u, "");
  const start = UNSPACED.test(word) ? "" : "(?<![\\p{L}\\p{N}])";
  return start + cut.replace(/(?<=...[iy])[sz]/g, "[sz]") + (start && "[\\p{L}\\p{N}]*");
}

export class Query {
  constructor(text) {
    this.words = fold(text.normalize()).match(/[\p{L}\p{N}\p{M}]+/gu)?.slice(0, 20) ?? [];
    const stems = this.words.map(stem);
    this.each = stems.map((pattern) => new RegExp(pattern, "gu"));
    this.any = new RegExp(stems.join("|"), "gu");
    this.phrase = new RegExp(stems.join(`${BETWEEN}*`), "gu");
    const typed = this.words.join(`${BETWEEN}*`);
    this.exact = new RegExp(`(?<![\\p{L}\\p{N}])${typed}s?(?![\\p{L}\\p{N}])`, "gu");
    this.whole = new RegExp(`(?:^|; )${typed}s?(?:$|[.:]?;)`, "gu");
    this.isCode = /\w[_.]\w/.test(text);
  }

  /** How closely a folded text holds the query: as typed, as a phrase, word by word, or not. */
  closeness(text) {
    if (!this.each.every((word) => count(word, text))) return 0;
    return 1 + Math.sign(count(this.phrase, text)) + Math.sign(count(this.exact, text));
  }
}

const count = (pattern, text) => text.match(pattern)?.length ?? 0;

export function prepare(entry) {
  const [title, heading, terms, text] = [
    entry.title,
    entry.section || entry.title,
    entry.terms,
    `${entry.text} ${entry.folded}`,
  ].map(fold);
  return { entry, title, heading, terms, text, all: `${heading} ${text}` };
}

function score(section, query) {
  // Repeats count for less and less, and a long section needs more of them.
  const often = (pattern) => {
    const found = count(pattern, section.text);
    return found / (found + 0.5 + section.text.length / 1500);
  };
  const weigh = (pattern) =>
    2 * often(pattern) +
    0.5 * Math.sign(count(pattern, section.terms)) +
    1.2 * Math.sign(count(pattern, section.heading)) +
    Math.sign(count(pattern, section.title));
  const perWord = query.each.reduce((sum, word) => sum + weigh(word), 0) / query.each.length;
  const defines = Math.sign(count(query.whole, section.terms));
  return weigh(query.phrase) + perWord + 3 * defines;
}

/** A page or function asked for by name, then the closest matches, by their pages' precedence. */
export function rank(sections, query) {
  if (!query.words.length) return [];
  const found = [];
  for (const section of sections) {
    const closeness = query.closeness(section.all);
    if (!closeness && !query.closeness(`${section.title} ${section.all}`)) continue;
    if (!count(query.any, section.all)) continue;
    const named = (query.isCode || !section.entry.section) && count(query.whole, section.heading);
    const order = [named, closeness, section.entry.precedence, score(section, query)].map(Number);
    found.push({ entry: section.entry, order });
  }
  const compare = (a, b) => b.order.map((value, i) => value - a.order[i]).find(Boolean) ?? 0;
  return found.sort(compare).map(({ entry }) => entry);
}

/** The words around the best match. */
export function snippet(text, query) {
  const folded = fold(text);
  const places = [query.exact, query.phrase, query.any].map((pattern) => folded.search(pattern));
  const at = places.find((place) => place >= 0) ?? 0;
  const start = at < 60 ? 0 : Math.min(at, text.indexOf(" ", at - 60) + 1 || at - 20);
  const limit = start + SNIPPET_LETTERS;
  const space = text.lastIndexOf(" ", limit);
  const end = limit < text.length && space > at ? space : limit;
  return (start ? "… " : "") + text.slice(start, end) + (end < text.length ? " …" : "");
}

/** A text in pieces, of which every second one is a match. */
export function pieces(text, query) {
  const matches = [...fold(text).matchAll(query.any)];
  const cuts = [0, ...matches.flatMap((match) => [match.index, match.index + match[0].length])];
  return cuts.map((cut, i) => text.slice(cut, cuts[i + 1]));
}
