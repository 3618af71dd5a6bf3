// The three sorts of answer to a question. `mark()` gives nothing if there is no answer to mark.

import { words } from "../../language/words.js";
import { isGrouped, isRounded, toNumber } from "./numbers.js";

const isRight = (element) => element.dataset.right === "true";

class Choices {
  constructor(form) {
    this.inputs = [...form.querySelectorAll("input[name=choice]")];
    this.values = this.inputs.map((input) => input.value);
    this.right = this.inputs.filter(isRight).map((input) => input.value);
    this.missing = words("Choose an answer first.");
  }

  get given() {
    return this.inputs.filter((input) => input.checked).map((input) => input.value);
  }

  set given(values) {
    for (const input of this.inputs) input.checked = values.includes(input.value);
  }

  mark() {
    const chosen = this.given;
    if (!chosen.length) return null;
    const wrong = chosen.filter((value) => !this.right.includes(value));
    const partly = !wrong.length && chosen.length < this.right.length;
    const verdict = partly ? words("Right so far, but there is more to choose.") : undefined;
    return { passed: !wrong.length && !partly, verdict, replies: wrong.length ? wrong : chosen };
  }
}

class Written {
  constructor(form) {
    this.input = form.elements.typed;
    this.missing = "";
  }

  get given() {
    return [this.input.value];
  }

  set given([text]) {
    this.input.value = text ?? "";
  }

  mark() {
    return this.input.value.trim() ? { replies: [] } : null;
  }
}

class NumberBox extends Written {
  constructor(form) {
    super(form);
    this.tolerance = Number(form.dataset.tolerance) + 1e-9;
    this.targets = [...form.querySelectorAll(".question-target")];
    this.right = [this.targets.find(isRight)?.textContent.trim()];
    this.missing = words("Type a number, such as 0.25.");
  }

  mark() {
    const number = toNumber(this.input.value);
    if (Number.isNaN(number)) return null;
    const near = this.targets.filter((each) => Math.abs(toNumber(each.textContent) - number) <= this.tolerance);
    const target = near.find(isRight) ?? near[0];
    const rounded = !target && this.right[0] && isRounded(number, toNumber(this.right[0]));
    const verdict = rounded ? words("That looks like the right answer, rounded too far. Give more digits.") : undefined;
    return { passed: near.some(isRight), verdict, note: this.#reading(number), replies: [target?.dataset.value] };
  }

  /** Says how a sign that people use in two ways was taken. */
  #reading(number) {
    const about = { typed: this.input.value.trim(), number: Number(number.toPrecision(12)) };
    if (about.typed.endsWith("%")) {
      return words("{typed} is read as {number}. If a percentage is asked for, leave out the sign.", about);
    }
    return isGrouped(about.typed) ? words("{typed} is read as {number}. For decimals, use a point.", about) : "";
  }
}

export const answerOf = (form) => new ({ number: NumberBox, written: Written }[form.dataset.kind] ?? Choices)(form);
