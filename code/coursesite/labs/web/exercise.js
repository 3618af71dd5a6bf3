// A cell that the student edits: its check, hints, reset and saved state.

import { words } from "../../language/words.js";
import { Cell } from "./cell.js";
import { setText } from "./output.js";
import { setAside, takeBack } from "./versions.js";

const MAX_LENGTH = 50_000;

export class Exercise extends Cell {
  /** The last check that failed, with the code that it was of. */
  #failure;

  constructor(box, answers, saved, createEditor) {
    super(box, answers);
    this.saved = saved;
    this.keyless = "keyless" in box.dataset;
    this.hints = [...box.querySelectorAll(".lab-hint")];
    const holder = this.find(".lab-editor");
    this.starter = holder.dataset.starter;
    holder.replaceChildren();
    this.editor = createEditor(holder, {
      code: this.entry.code ?? this.starter,
      label: words("Code for exercise {number}", box.dataset),
      maxLength: MAX_LENGTH,
      onChange: () => this.#save({ code: this.editor.code }),
      onTooLong: () => this.tell(words("An answer may have {most} characters at most", { most: MAX_LENGTH })),
      run: () => this.run(),
      check: () => this.#check(),
    });
    this.on("check", () => this.#check());
    this.on("hint", () => this.#save({ hints: Math.min(this.hints.length, (this.entry.hints ?? 0) + 1) }));
    this.on("reset", () => this.#replace(setAside(this.entry, this.starter)));
    this.on("undo", () => {
      this.#replace(takeBack(this.entry, this.starter));
      if (this.button("undo").hidden) this.button("reset").focus();
    });
    saved.onChangeElsewhere(box.id, () => this.#load());
    this.#render();
  }

  get entry() {
    return this.saved.get(this.box.id);
  }

  /** The code that passed, unless the check has changed since. */
  get passedCode() {
    const { passed } = this.entry;
    return passed?.stamp === this.box.dataset.stamp ? passed.code : undefined;
  }

  /** What later cells take her names from. In an assignment, nobody knows what has passed. */
  get answer() {
    return this.keyless ? this.entry.code : this.passedCode;
  }

  async run({ check } = {}) {
    const { code } = this.editor;
    this.#failure = undefined;
    this.#render();
    const outcome = await super.run({ code, check });
    if (outcome && code === this.editor.code) this.editor.blame(outcome.error?.line ?? null);
    return outcome;
  }

  async #check() {
    const { code } = this.editor;
    const outcome = await this.run({ check: true });
    if (!outcome) return;
    const verdict = outcome.verdict ?? { message: words("The code stopped with the error above.") };
    this.#failure = verdict.passed ? undefined : { ...verdict, code };
    this.#save({ passed: verdict.passed ? { code, stamp: this.box.dataset.stamp } : undefined });
  }

  #replace(changes) {
    this.saved.update(this.box.id, changes);
    this.#load();
  }

  #save(changes) {
    this.saved.update(this.box.id, changes);
    this.#render();
  }

  #load() {
    const code = this.entry.code ?? this.starter;
    if (code !== this.editor.code) this.output.replaceChildren();
    this.#failure = undefined;
    this.editor.code = code;
    this.#render();
  }

  /** The state of the box, and what it says. */
  #verdict() {
    const { code } = this.editor;
    if (this.#failure?.code === code) return ["wrong", words("Not yet.")];
    if (this.#failure) return ["open", words("Changed since the last check, which said:")];
    if (this.keyless && this.passedCode === code) {
      return ["answered", words("This has the right form. It is marked after you hand in.")];
    }
    if (this.keyless || this.passedCode === undefined) return ["open", ""];
    return ["passed", this.passedCode === code ? words("Correct.") : words("Passed before your last change.")];
  }

  #render() {
    const [state, verdict] = this.#verdict();
    const { message = "", mistake = null } = this.#failure ?? {};
    this.box.dataset.state = state;
    setText(this.find(".lab-result > .course-verdict"), verdict);
    setText(this.find(".lab-reason"), message).hidden = !message || mistake !== null;
    for (const each of this.box.querySelectorAll(".lab-mistake")) {
      each.hidden = Number(each.dataset.index) !== mistake;
    }
    this.find(".lab-explanation").hidden = state !== "passed";

    const shown = this.entry.hints ?? 0;
    this.hints.forEach((hint, index) => (hint.hidden = index >= shown));
    if (this.hints.length) {
      this.button("hint").setAttribute("aria-disabled", shown >= this.hints.length);
      setText(this.button("hint"), shown && shown < this.hints.length ? words("Next hint") : words("Hint"));
    }
    this.button("undo").hidden = !this.entry.beforeReset;
    dispatchEvent(new Event("course-progress"));
  }
}
