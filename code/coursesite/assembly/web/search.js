// The search dialog, and the arrival at what it found.

import { words } from "../../language/words.js";
import { element, focusOn, isPlainClick, openDialog, targetOf, withContent } from "./dom.js";
import { fold, pieces, prepare, Query, rank, snippet } from "./ranking.js";

const AT_ONCE = 30;
const SHORTCUTS = ["/", "s", "f"];
const PASSAGES = "h1, h2, h3, h4, h5, h6, p, li, dt, dd, td, th, figcaption, pre";

const offset = document.querySelector("meta[name='quarto:offset']")?.content;
const root = new URL(offset || ".", location);
let index;
let lastTyped = "";

function sections() {
  index ??= fetch(new URL("search.json", root))
    .then((response) => response.json())
    .then((entries) => entries.map(prepare));
  index.catch(() => (index = null));
  return index;
}

function marked(text, query) {
  return pieces(text, query).map((piece, i) => (i % 2 ? element("mark", {}, piece) : piece));
}

function result(entry, query, typed) {
  const address = new URL(entry.href, root);
  address.searchParams.set("q", typed);
  const link = element(
    "a",
    { href: address },
    element("strong", {}, ...marked(entry.section || entry.title, query)),
    entry.section && element("small", {}, entry.title),
    element("span", {}, ...marked(snippet(entry.text, query), query)),
  );
  return element("li", {}, link);
}

function openSearch() {
  const label = words("Search");
  const input = element("input", { type: "search", "aria-label": label, placeholder: label });
  const status = element("p", { role: "status" });
  const list = element("ol");
  const more = element("button", { type: "button", hidden: "" }, words("Show more"));
  const results = element("div", {}, status, list, more);
  const dialog = openDialog("course-search", label, input, results);

  async function show(count) {
    const known = await sections().catch(() => null);
    const query = new Query((lastTyped = input.value));
    const found = rank(known ?? [], query);
    list.replaceChildren(...found.slice(0, count).map((entry) => result(entry, query, lastTyped)));
    more.hidden = found.length <= count;
    if (!known) status.textContent = words("Search could not be loaded. Check your connection.");
    else if (!query.words.length) status.textContent = "";
    else status.textContent = words("Results: {count}", { count: found.length });
  }

  input.addEventListener("input", () => show(AT_ONCE));
  more.addEventListener("click", async () => {
    const shown = list.children.length;
    await show(shown + AT_ONCE);
    list.children[shown]?.firstChild.focus();
  });
  list.addEventListener("click", (event) => follow(event, dialog));
  dialog.addEventListener("keydown", async (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = event.key === "Enter" && event.target === input;
    if (event.isComposing || !(step || chosen || event.key === "Escape")) return;
    event.preventDefault(); // In a search box, Escape would only clear the text.
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (!chosen) dialog.close();
    else {
      await show(AT_ONCE);
      list.querySelector("a")?.click();
    }
  });
  input.value = lastTyped;
  input.select();
  show(AT_ONCE);
}

/** A result on this page opens without loading it again, which would restart its Python. */
function follow(event, dialog) {
  const link = event.target.closest("a");
  if (!link || !isPlainClick(event)) return;
  dialog.close();
  const page = (address) => address.pathname.replace(/index\.html$/, "");
  if (page(link) !== page(location)) return;
  event.preventDefault();
  history.pushState(null, "", link.hash || location.pathname);
  arrive(lastTyped);
}

function unfold(passage) {
  for (let part = passage; part; part = part.parentElement) {
    if (part.matches("details")) part.open = true;
    if (part.matches(".callout-collapse:not(.show)")) part.previousElementSibling.click();
    if (part.matches(".tab-pane:not(.active)")) {
      document.getElementById(part.getAttribute("aria-labelledby"))?.click();
    }
  }
}

/** Shows the passage of the addressed section that best holds the query. */
function arrive(typed) {
  const query = new Query(typed);
  const place = targetOf(location.hash) ?? document.querySelector("main");
  if (!place) return;
  const own = [...place.querySelectorAll(PASSAGES)].filter(
    (passage) =>
      passage.closest("section[id]") === place.closest("section[id]") &&
      !passage.closest("[hidden], .code-fold, .d-none"),
  );
  const closeness = own.map((passage) => query.closeness(fold(passage.textContent)));
  const best = Math.max(1, ...closeness);
  const passage = own[closeness.indexOf(best)] ?? (place.matches("section, main") ? own[0] : place);
  document.querySelector(".course-found")?.classList.remove("course-found");
  passage?.classList.add("course-found");
  unfold(passage ?? place);
  const top = (own[0] ?? place).getBoundingClientRect().top;
  const header = document.getElementById("quarto-header")?.offsetHeight ?? 0;
  scrollBy({ top: top - header - 16, behavior: "instant" });
  // The heading stays in view if the passage is on the same screen.
  if (passage && passage.getBoundingClientRect().bottom > innerHeight) {
    passage.scrollIntoView({ behavior: "instant", block: "center" });
  }
  focusOn(passage ?? place);
}

function addButtons() {
  for (const holder of document.querySelectorAll("#quarto-search:empty")) {
    const icon = element("i", { class: "bi bi-search" });
    const label = words("Search");
    const button = element("button", { type: "button", "aria-label": label }, icon);
    button.addEventListener("click", openSearch);
    holder.append(button);
  }
}

function openOnShortcut(event) {
  const typing = event.target.isContentEditable || event.target.closest("input, textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!SHORTCUTS.includes(event.key) || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  openSearch();
}

/** Unless the course has turned search off, or has set up Quarto's own. */
export function offerSearch() {
  const options = document.getElementById("quarto-search-options")?.textContent ?? "{}";
  if ("location" in JSON.parse(options) || !document.getElementById("quarto-search")) return;
  window.quartoOpenSearch = openSearch; // The button beside a course's own sidebar calls it.
  withContent(addButtons);
  addEventListener("keydown", openOnShortcut);
  document.addEventListener("course:patched", () => (index = null));
  const address = new URL(location);
  const typed = address.searchParams.get("q");
  if (!typed) return;
  address.searchParams.delete("q");
  history.replaceState(history.state, "", address);
  // After the browser's own jump to the section.
  addEventListener("load", () => setTimeout(arrive, 0, typed));
}
