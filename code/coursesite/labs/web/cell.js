// A cell that can be run and stopped.

import { words } from "../../language/words.js";
import { element, setText, showPiece } from "./output.js";
import { run } from "./python.js";

export class Cell {
  #running;

  /** `answers()` gives the code of the exercises whose names a later cell may use. */
  constructor(box, answers) {
    Object.assign(this, { box, answers, id: box.dataset.cell });
    this.output = this.find(".lab-output");
    this.on("run", () => this.run());
    this.on("stop", () => this.#running?.abort(new Error(words("Stopped. Your code is still here."))));
  }

  find(selector) {
    return this.box.querySelector(selector);
  }

  button(action) {
    return this.find(`:scope > .course-controls > [data-action=${action}]`);
  }

  on(action, react) {
    this.button(action)?.addEventListener("click", react);
    this.button(action)?.removeAttribute("disabled");
  }

  /** Resolves to Python's outcome, or to nothing if it was stopped or is running already. */
  async run({ code, check = false } = {}) {
    if (this.#running) return null;
    this.output.replaceChildren();
    this.#setRunning(new AbortController());
    const { signal } = this.#running;
    let hasRun = false;
    const listener = {
      onwaiting: () => this.tell(words("Waiting for another cell to finish")),
      onloading: (share) => this.tell(words("Loading Python"), share),
      onrunning: () => {
        hasRun = true;
        this.tell(words("Running"));
      },
      onoutput: (piece) => showPiece(this.output, piece),
    };
    const request = { cell: this.id, code, check, answers: this.answers() };
    const outcome = await run(request, listener, signal).catch((error) => {
      this.#showError(error.message, hasRun ? "lab-error" : "lab-error lab-unloaded");
    });
    if (outcome) {
      for (const outdated of document.querySelectorAll(".lab-unloaded")) outdated.remove();
      if (outcome.error) this.#showError(outcome.error.text, "lab-error");
      this.output.append(...outcome.notes.map((note) => setText(element("p", { className: "lab-note" }), note)));
    }
    this.tell(check || this.output.hasChildNodes() ? "" : words("Done, with no output"));
    this.#setRunning(undefined);
    return outcome;
  }

  /** With a `share`, a bar shows how much has been downloaded. */
  tell(text, share) {
    setText(this.find(".lab-activity"), text);
    Object.assign(this.find(".lab-status progress"), { hidden: share === undefined, value: share ?? 0 });
  }

  #setRunning(running) {
    this.#running = running;
    this.output.setAttribute("aria-busy", Boolean(running));
    // Not `disabled`, which would drop the keyboard's focus, nor `hidden`, which would move buttons.
    for (const action of ["run", "check"]) this.button(action)?.setAttribute("aria-disabled", Boolean(running));
    this.button("stop").setAttribute("aria-disabled", !running);
    if (!running && document.activeElement === this.button("stop")) this.button("run").focus();
  }

  #showError(text, className) {
    this.output.append(element("pre", { className, tabIndex: 0 }, text));
  }
}
