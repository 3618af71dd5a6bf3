// Marks questions. This is JavaScript so that a lecture with questions downloads no Python.

import { words } from "../../language/words.js";
import { answerOf } from "./answers.js";
import { followMove } from "./moved.js";
import { followRewording, stillGiven } from "./reworded.js";
import { Saved } from "./saved.js";

const forms = [...document.querySelectorAll("form.course-question")];
const home = document.querySelector("[data-course][data-page]");
export const saved = home && new Saved(home.dataset);

/** The state of the form, and what it says. */
function verdictOf(form, answer, mark, { checked, revealed }) {
  const isTyped = answer.given.some((text) => text.trim());
  if ("keyless" in form.dataset) return mark ? ["answered", mark.note ?? ""] : ["open", isTyped ? answer.missing : ""];
  if (!checked) return ["open", ""];
  if (!mark) return ["open", answer.missing];
  if (mark.passed && revealed) return ["revealed", words("This is the answer.")];
  if (mark.passed) return ["passed", words("Correct.")];
  return ["wrong", [mark.verdict ?? words("Not quite."), mark.note].filter(Boolean).join(" ")];
}

function start(form) {
  const answer = answerOf(form);
  const reveal = form.querySelector("[data-action=reveal]");
  const submit = form.querySelector("[type=submit]");

  function show() {
    const [entry, mark] = [saved.get(form.id), answer.mark()];
    const [state, verdict] = verdictOf(form, answer, mark, entry);
    form.dataset.state = state;
    form.querySelector(".course-verdict").textContent = verdict;
    for (const reply of form.querySelectorAll(".question-reply")) {
      reply.hidden = state === "open" || !mark.replies.includes(reply.dataset.value);
    }
    form.querySelector(".question-explanation").hidden = state === "open" || !mark.passed;
    if (reveal && state !== "open") reveal.hidden = mark.passed;
    dispatchEvent(new Event("course-progress"));
  }

  function save(fields) {
    const place = { choices: answer.values, beside: forms.map(({ id }) => id) };
    saved.update(form.id, { given: answer.given, ...place, ...fields });
    show();
  }

  function restore() {
    answer.given = stillGiven(saved.get(form.id), answer.values);
    show();
  }

  form.addEventListener("input", () => save({ checked: false, revealed: undefined }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save({ checked: true });
  });
  reveal?.addEventListener("click", () => {
    answer.given = answer.right;
    submit.focus();
    save({ checked: true, revealed: true });
  });
  saved.onChangeElsewhere(form.id, restore);
  restore();
  submit?.removeAttribute("disabled");
  return { form, answer };
}

export const questions = forms.map(start);
/** Resolves to her answers to this page on another site of this host, if she has none here. */
export const elsewhere = saved && followMove(saved).finally(() => followRewording(saved, questions));
