// Holds the page as it was written, each node paired with its live one. Only what differs from the
// next version is touched, so whatever scripts and the reader have done to the rest stays.
import { paired } from "./pairing.js";

// Scripts read these once, as the page loads.
const READ_ONCE = "script, form, input, textarea, [data-cell], .course-question, .course-output, .quarto-listing";
const WHOLE = /^(svg|math|IMG|PICTURE|IFRAME|VIDEO|.*-.*)$/;

class Unpatchable extends Error {}

function readOnce(page) {
  const written = [...page.querySelectorAll(READ_ONCE)].map((element) =>
    element.matches("script, textarea") ? element.outerHTML : element.cloneNode().outerHTML,
  );
  return JSON.stringify([...new Set(written)]);
}

export class Mirror {
  changed = [];
  #children = new Map();
  #live = new WeakMap();
  #page;

  constructor(ownScript) {
    const record = (node) => {
      const children = [...node.childNodes].filter((child) => child !== ownScript);
      this.#children.set(node, children);
      children.forEach(record);
    };
    record(document.documentElement);
  }

  start(page) {
    this.#page = page;
    this.#pair(page.documentElement, document.documentElement, (node) => this.#children.get(node));
    this.#children.clear();
  }

  // False if the page has to be loaded again.
  follow(next) {
    if (readOnce(next) !== readOnce(this.#page)) return false;
    this.changed = [];
    try {
      this.#patch(this.#page.documentElement, next.documentElement);
    } catch (error) {
      if (error instanceof Unpatchable) return false;
      throw error;
    }
    document.dispatchEvent(new Event("course:patched"));
    return true;
  }

  // For files whose content changed under one address. False if that takes a reload.
  refresh(before, after) {
    for (const path of Object.keys(after).filter((name) => before[name] && before[name] !== after[name])) {
      if (/\.(m?js|wasm)$/.test(path)) return false;
      for (const element of document.querySelectorAll("img, source, link[rel=stylesheet]")) {
        for (const name of ["src", "srcset", "data-src", "href"].filter((n) => element.hasAttribute(n))) {
          const address = new URL(element.getAttribute(name), location.href);
          if (decodeURI(address.pathname) !== `/${path}`) continue;
          address.search = after[path];
          element.setAttribute(name, address);
        }
      }
    }
    return true;
  }

  #pair(written, live, childrenOf) {
    this.#live.set(written, live);
    const candidates = childrenOf(live);
    let from = 0;
    for (const child of written.childNodes) {
      const at = candidates.findIndex((other, index) => index >= from && other.nodeName === child.nodeName && other.id === child.id);
      if (at < 0) continue;
      this.#pair(child, candidates[at], childrenOf);
      from = at + 1;
    }
  }

  #liveOf(written) {
    const live = this.#live.get(written);
    if (!live?.isConnected) throw new Unpatchable();
    return live;
  }

  #patch(old, next) {
    if (old.isEqualNode(next)) return;
    if (old.nodeType !== Node.ELEMENT_NODE) {
      const isBlank = !old.data.trim() && !next.data.trim();
      old.data = next.data;
      if (isBlank && !this.#live.get(old)?.isConnected) return;
      this.#liveOf(old).data = next.data;
      if (!isBlank) this.changed.push(this.#liveOf(old).parentElement);
    } else if (WHOLE.test(old.nodeName)) {
      this.#insert(next, old.parentNode, old);
      this.#remove(old);
    } else {
      this.#patchAttributes(old, next);
      this.#patchChildren(old, next);
    }
  }

  #patchAttributes(old, next) {
    for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
      const value = next.getAttribute(name);
      if (old.getAttribute(name) === value) continue;
      const live = this.#liveOf(old);
      if (name === "class") {
        live.classList.remove(...old.classList);
        live.classList.add(...next.classList);
      }
      for (const element of name === "class" ? [old] : [old, live]) {
        if (value === null) element.removeAttribute(name);
        else element.setAttribute(name, value);
      }
    }
  }

  #patchChildren(old, next) {
    const olds = [...old.childNodes];
    const news = [...next.childNodes];
    const partners = paired(olds, news);
    const kept = new Set(partners.values());
    for (const child of olds.filter((node) => !kept.has(node))) this.#remove(child);
    let previous = null;
    for (const child of news) {
      const partner = partners.get(child);
      const place = partner?.previousSibling;
      if (partner) this.#patch(partner, child);
      if (!partner) previous = this.#insert(child, old, previous);
      else previous = partner.parentNode ? partner : (place ? place.nextSibling : old.firstChild);
    }
  }

  #insert(node, parent, after) {
    const written = this.#page.importNode(node, true);
    const live = document.importNode(node, true);
    this.#pair(written, live, (each) => [...each.childNodes]);
    const liveParent = this.#liveOf(parent);
    // A script may have wrapped the node before it, or moved it away.
    let anchor = null;
    for (let earlier = after; earlier && !anchor; earlier = earlier.previousSibling) {
      anchor = this.#live.get(earlier);
      while (anchor && anchor.parentNode !== liveParent) anchor = anchor.parentNode;
    }
    parent.insertBefore(written, after ? after.nextSibling : parent.firstChild);
    liveParent.insertBefore(live, anchor ? anchor.nextSibling : liveParent.firstChild);
    if (live.nodeType === Node.ELEMENT_NODE) this.changed.push(live);
    else if (live.data.trim()) this.changed.push(liveParent);
    return written;
  }

  #remove(written) {
    if (written.nodeType === Node.ELEMENT_NODE || written.data.trim()) this.#liveOf(written);
    this.#live.get(written)?.remove();
    written.remove();
  }
}
