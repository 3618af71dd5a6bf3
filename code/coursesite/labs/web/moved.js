// Finds the answers that were saved before a page was renamed, or its site moved within the host.
// They are copied, so the old ones stay as they were.

import { addressOf } from "./progress.js";
import { Saved } from "./saved.js";

/** When in doubt, as without a connection, it is still there. */
async function isGone(old) {
  const address = addressOf(old) ?? `${old.site}${encodeURI(old.page)}.html`;
  const response = await fetch(address, { cache: "no-cache" }).catch(() => null);
  if (!response?.ok) return response?.status === 404;
  const there = new DOMParser().parseFromString(await response.text(), "text/html");
  const isHere = new URL(response.url).pathname === location.pathname;
  return isHere || there.querySelector("[data-course][data-page]")?.dataset.page !== old.page;
}

export function copyAnswers(from, to) {
  const present = new Set(to.ids());
  for (const id of from.ids()) if (!present.has(id)) to.bringIn(id, from.get(id));
}

/** Resolves to the answers to the same page of another site that still stands, if there are any. */
export async function followMove(saved) {
  if (saved.ids().length) return undefined;
  const onPage = (old) => old.ids().filter((id) => document.getElementById(id)).length;
  const candidates = Saved.everywhere()
    .filter((old) => old.course === saved.course && (old.page === saved.page || 2 * onPage(old) >= old.ids().length))
    .sort((a, b) => (b.page === saved.page) - (a.page === saved.page) || onPage(b) - onPage(a));
  for (const old of candidates) {
    if (await isGone(old)) return copyAnswers(old, saved);
  }
  return candidates.find((old) => old.page === saved.page);
}
