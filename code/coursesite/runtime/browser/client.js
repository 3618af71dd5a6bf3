// Runs Python in a worker. Its address and `launch` come from the build (`Bundle`).
//
//   const python = new Python(address, { onprogress, onmessage });
//   const program = await python.load(launch);
//   await program.call("module:function", value);
//   python.terminate();
//
// `onprogress` gets the share that has been downloaded. It starts again from 0 during a call that
// imports something which has not been downloaded yet.

import { words } from "../../language/words.js";
import { reloadIfGone } from "./outdated.js";

const SILENT_MS = 30_000;

export class Python {
  #worker;
  #handlers;
  #pending = new Map();
  #count = 0;
  #ended;

  constructor(address, handlers = {}) {
    this.#handlers = handlers;
    this.#worker = this.#start(new URL(address, document.baseURI));
  }

  /** Several programs may be loaded. They share the interpreter and its libraries. */
  async load(launch) {
    const program = ++this.#count;
    await this.#ask({ launch, program });
    return {
      call: (target, value = null) =>
        this.#ask({ program, target, argument: JSON.stringify(value) }),
    };
  }

  /** Stops Python at once, whatever it is doing. Calls under way are rejected. */
  terminate(reason = new Error(words("Python was stopped."))) {
    this.#ended ??= reason;
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }

  get ended() {
    return Boolean(this.#ended);
  }

  #start(url) {
    const worker = new Worker(url, { type: "module" });
    const silence = setTimeout(() => this.#lose(url), SILENT_MS);
    worker.onmessage = ({ data }) => {
      clearTimeout(silence);
      this.#receive(data);
    };
    worker.onerror = ({ message }) => (message ? this.terminate(new Error(message)) : this.#lose(url));
    return worker;
  }

  async #lose(url) {
    if (this.#ended) return;
    await reloadIfGone(url);
    this.terminate(new Error(words("Python could not be downloaded. Check your connection.")));
  }

  #ask(request) {
    if (this.#ended) return Promise.reject(this.#ended);
    const id = ++this.#count;
    this.#worker.postMessage({ id, ...request });
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  #receive({ id, value, error, fatal, message, progress, lost, alive }) {
    if (this.#ended) return;
    if (alive) return this.#handlers.onalive?.();
    // An import that fails to download is an error of its call, and Python goes on.
    if (lost) return fatal ? this.#lose(lost) : reloadIfGone(lost);
    if (progress !== undefined) return this.#handlers.onprogress?.(progress);
    if (message !== undefined) return this.#handlers.onmessage?.(JSON.parse(message));
    if (fatal) return this.terminate(new Error(error.cause));
    const { resolve, reject } = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) reject(Object.assign(new Error(error.cause), { frames: error.frames }));
    else resolve(JSON.parse(value));
  }
}
