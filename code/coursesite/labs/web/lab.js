// Brings a lab's page to life.

import { words } from "../../language/words.js";
import { reloadIfGone } from "../../runtime/browser/outdated.js";
import { Cell } from "./cell.js";
import { Exercise } from "./exercise.js";
import { copyAnswers } from "./moved.js";
import { element } from "./output.js";
import { noteProgress } from "./progress.js";
import { pythonIsUnderWay } from "./python.js";
import { elsewhere, saved } from "./questions.js";
import { downloadWork, loadWork } from "./work.js";

const panel = document.getElementById("lab");
const notice = panel.querySelector(".lab-notice");
const all = (selector) => [...document.querySelectorAll(selector)];
const exercises = [];

const warnings = new Map();
/** Without a text, the warning is taken back. */
function warn(subject, text) {
  warnings.set(subject, text);
  document.querySelector(".lab-warning").textContent = [...warnings.values()].filter(Boolean).join(" ");
}

function showProgress() {
  if (exercises.length < all(".lab-exercise").length) return;
  const tasks = all(".lab-exercise, .course-question");
  const done = tasks.filter((task) => ["passed", "answered"].includes(task.dataset.state)).length;
  const text = words("{done} of {total} done", { done, total: tasks.length });
  if (document.getElementById("lab-count").textContent === text) return;
  panel.querySelector("progress").value = done / (tasks.length || 1);
  for (const count of all(".lab-count")) count.textContent = text;
  noteProgress(saved, done, tasks.length);
}

async function load(file) {
  let count;
  try {
    count = loadWork(await file.text());
  } catch {
    return words("That file is not a notebook. Choose one that “Download my work” gave you.");
  }
  if (!count) return words("That notebook has no answers to this lab.");
  return words("Answers loaded: {count}. “Undo reset” brings back any code that they replaced.", { count });
}

async function startExercises() {
  const editor = document.getElementById("lab-editor");
  if (!editor) return;
  const answers = () => Object.fromEntries(exercises.map((each) => [each.id, each.answer]));
  for (const box of all(".lab-given")) new Cell(box, answers);
  await pythonIsUnderWay();
  const { createEditor } = await import("./editor.js").catch(async (error) => {
    await reloadIfGone(editor.href);
    warn("editor", words("The editor could not be downloaded. Your work is safe: reload the page to try again."));
    throw error;
  });
  for (const box of all(".lab-exercise")) exercises.push(new Exercise(box, answers, saved, createEditor));
}

addEventListener("course-progress", showProgress);
addEventListener("course-saved", () => warn("storage"));
addEventListener("course-unsaved", () =>
  warn("storage", words("This browser won't save your work. Use “Download my work” before you leave the page.")),
);

for (const button of all(".lab-panel [data-action=download]")) {
  button.addEventListener("click", () =>
    downloadWork(panel.dataset.notebook).then(
      () => warn("download"),
      () => warn("download", words("The notebook could not be downloaded. Check your connection and try again.")),
    ),
  );
}

const chooser = panel.querySelector("input[type=file]");
panel.querySelector("[data-action=load]").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", async () => {
  if (chooser.files.length) notice.textContent = await load(chooser.files[0]);
  chooser.value = "";
});

elsewhere.then((other) => {
  if (!other) return;
  const button = element("button", { type: "button" }, words("Copy my work from {address}", { address: other.site }));
  button.addEventListener("click", () => {
    copyAnswers(other, saved);
    panel.querySelector("[data-action=download]").focus();
    button.remove();
  });
  panel.querySelector(".course-controls").append(button);
});

startExercises().then(showProgress);
