// The runtime's files are named by their content, so the browser keeps them for good: GitHub Pages
// would send each again after every deploy. Storage only saves time, so nothing fails with it.

import { watchdog } from "./watchdog.js";

export const HOME = new URL(".", import.meta.url).href;
const PREFIX = `course-python ${HOME} `;
const STORAGE_SECONDS = 3;
const SAVE_AFTER_MS = 700;

/** Address -> the pieces of a file that has yet to be stored. */
const unsaved = new Map();
/** Address -> a kept pack. An import cannot wait, so they are looked up beforehand. */
const atHand = new Map();
let cacheName;
let saving;

/** Gives null if storage fails or is slow. */
function ifPrompt(ask) {
  return new Promise((resolve) => {
    const silence = watchdog(STORAGE_SECONDS, () => settle(null));
    function settle(value) {
      silence.stop();
      resolve(value);
    }
    Promise.resolve().then(ask).then(settle, () => settle(null));
  });
}

/** Files of another `release` of this site's runtime are dropped when this one's are saved. */
export function useStore(release) {
  cacheName = PREFIX + release;
}

/** A damaged copy counts as none. */
export const keptFile = (url, size) =>
  ifPrompt(async () => {
    const content = await (await caches.match(url, { cacheName }))?.blob();
    return content?.size === size ? content : null;
  });

/** Gets the kept packs at hand, except those in `requested`, which are on their way. */
export const lookUpPacks = (requested) =>
  ifPrompt(async () => {
    if (!(await caches.has(cacheName))) return;
    const store = await caches.open(cacheName);
    const isWanted = (url) => url.endsWith(".pack") && !atHand.has(url) && !requested.has(url.slice(HOME.length));
    const urls = (await store.keys()).map(({ url }) => url).filter(isWanted);
    await Promise.all(urls.map(async (url) => atHand.set(url, await (await store.match(url))?.blob())));
  });

export const packAtHand = (url) => atHand.get(url);

export function keep(url, pieces) {
  if (url.startsWith(HOME)) unsaved.set(url, pieces);
}

/** Not at once, since saving megabytes would hold up a program's first answer. */
export function saveSoon() {
  if (unsaved.size) saving ??= setTimeout(ifPrompt, SAVE_AFTER_MS, save);
}

async function save() {
  const files = [...unsaved];
  unsaved.clear();
  saving = undefined;
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== cacheName);
  await Promise.all(others.map((name) => caches.delete(name)));
  const store = await caches.open(cacheName);
  await Promise.all(files.map(([url, pieces]) => store.put(url, new Response(new Blob(pieces)))));
}
