// Keeps a student's answers in localStorage, one entry for each exercise or question, so that
// two tabs can't overwrite each other's work. docs/labs.md states the format.

const VERSION = 1;
// Scripts are in runtime/, one level below the site's root.
export const SITE = new URL("..", import.meta.url).pathname;
const KEY = /^coursesite:(\[".*"\]):(.+)$/;

// What the browser refused to store lasts as long as the page, and through a reload of ours.
const unstored = new Map(history.state?.unstored);
const changes = new EventTarget();
addEventListener("course-reload", () => history.replaceState({ unstored: [...unstored] }, ""));
addEventListener("storage", ({ key }) => key && changes.dispatchEvent(new Event(key)));

function parse(text) {
  try {
    const entry = JSON.parse(text);
    return entry?.version === VERSION ? entry : null;
  } catch {
    return null;
  }
}

function keys() {
  try {
    return [...new Set([...Object.keys(localStorage), ...unstored.keys()])].sort();
  } catch {
    return [...unstored.keys()];
  }
}

export class Saved {
  constructor({ course, page, site = SITE }) {
    Object.assign(this, { course, page, site });
    this.prefix = `coursesite:${JSON.stringify([site, course, page])}:`;
  }

  /** The answers of every page on this host. */
  static everywhere() {
    const homes = new Set(keys().flatMap((key) => KEY.exec(key)?.[1] ?? []));
    return [...homes].map((home) => JSON.parse(home)).map(([site, course, page]) => new Saved({ site, course, page }));
  }

  get(id) {
    try {
      return unstored.get(this.prefix + id) ?? parse(localStorage.getItem(this.prefix + id)) ?? {};
    } catch {
      return {};
    }
  }

  update(id, fields) {
    const [key, entry] = [this.prefix + id, { ...this.get(id), ...fields, version: VERSION }];
    try {
      const old = localStorage.getItem(key);
      if (old !== null && !parse(old)) localStorage.setItem(`unread:${key}`, old);
      localStorage.setItem(key, JSON.stringify(entry));
      if (unstored.delete(key) && !unstored.size) dispatchEvent(new Event("course-saved"));
    } catch {
      unstored.set(key, entry);
      dispatchEvent(new Event("course-unsaved"));
    }
  }

  /** Updates an entry on behalf of its exercise or question, which then shows it. */
  bringIn(id, fields) {
    this.update(id, fields);
    changes.dispatchEvent(new Event(this.prefix + id));
  }

  ids() {
    return keys().filter((key) => key.startsWith(this.prefix)).map((key) => key.slice(this.prefix.length));
  }

  onChangeElsewhere(id, react) {
    changes.addEventListener(this.prefix + id, react);
  }
}
