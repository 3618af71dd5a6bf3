// Our own words in the page's language. A frame takes them from the page around it.

let table;

function readTable() {
  const home = globalThis.frameElement?.ownerDocument ?? globalThis.document;
  return JSON.parse(home?.getElementById("course-words")?.textContent ?? "{}");
}

/** Plain text for an English text, with each {name} filled in from `values`. */
export function words(english, values = {}) {
  table ??= readTable();
  const text = Object.hasOwn(table, english) ? table[english] : english;
  return text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}
