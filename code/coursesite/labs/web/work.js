// Puts the student's answers into the lab's notebook, and takes them out of one.

import { words } from "../../language/words.js";
import { download } from "./python.js";
import { questions, saved } from "./questions.js";
import { setAside } from "./versions.js";

const textOf = (cell) => [cell.source].flat().join("").replaceAll("\r\n", "\n");
const starterOf = (id) => document.getElementById(id)?.querySelector(".lab-editor")?.dataset.starter;
const answerTo = (id) => questions.find(({ form }) => form.id === id)?.answer;
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

function withAnswer(cell) {
  const id = cell.metadata.saved_as ?? "";
  if (!document.getElementById(id)) return cell;
  const { code, passed, hints, checked, revealed } = saved.get(id);
  const metadata = { ...cell.metadata, saved: { passed, hints, checked, revealed } };
  if (cell.cell_type === "code") return { ...cell, metadata, source: code ?? starterOf(id) };
  const { given, values } = answerTo(id);
  const typed = values ? given.map((value) => LETTERS[values.indexOf(value)]) : given;
  // The letters are those of the open page, which may be older than the notebook.
  return { ...cell, metadata: { ...metadata, choices: values ?? [] }, source: cell.source + typed.join(", ") };
}

/** Her work on what has since been renamed or removed. It is kept, but not run. */
function leftOver(cells) {
  const placed = new Set(cells.map((cell) => cell.metadata.saved_as));
  return saved
    .ids()
    .map((id) => ({ id, ...saved.get(id) }))
    .map((entry) => ({ ...entry, text: entry.code ?? (entry.beside && !entry.choices && entry.given[0]) }))
    .filter(({ id, text, movedTo }) => text && !placed.has(id) && !movedTo)
    .map(({ id, text }, index) => ({
      cell_type: "raw",
      id: `earlier-${index}`,
      metadata: {},
      source: `# ${words("From an earlier version of this lab: {name}", { name: id })}\n${text}`,
    }));
}

export async function downloadWork(address) {
  const notebook = JSON.parse(await download(address));
  const cells = [...notebook.cells.map(withAnswer), ...leftOver(notebook.cells)];
  const text = JSON.stringify({ ...notebook, cells }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  link.download = decodeURIComponent(address).replace(/\.ipynb$/, "-my-work.ipynb");
  link.click();
}

/** An exercise's answer is all the code between the cell that starts it and the one that checks it. */
function codeIn(cells, id) {
  const code = cells.filter((cell) => cell.cell_type === "code");
  const name = id.replace("exercise-", "");
  const at = (call) => code.findIndex((cell) => textOf(cell).startsWith(`${call}('${name}'`));
  const [first, last] = [at("start_cell"), at("check_exercise")];
  const hers = 0 <= first && first < last ? code.slice(first + 1, last) : code.filter((c) => c.metadata?.saved_as === id);
  return hers.length ? hers.map(textOf).join("\n\n") : undefined;
}

function loadExercise(cells, id, { passed, hints = 0 }) {
  const [code, starter, entry] = [codeIn(cells, id), starterOf(id), saved.get(id)];
  if (code === undefined || code === starter) return false;
  const replacement = { code, passed: passed ?? (code === entry.code ? entry.passed : undefined) };
  saved.bringIn(id, { ...setAside(entry, starter, replacement), hints: Math.max(hints, entry.hints ?? 0) });
  return true;
}

function loadQuestion(cell, id, { checked, revealed }) {
  const { values, given: present } = answerTo(id);
  // Her answer follows a label in bold, or has replaced all that the cell held.
  const labelled = /(?:^<!--.*-->\s*\*\*.*?\*\*|\*\*My answer:\*\*)([^]*)/.exec(textOf(cell));
  const text = (labelled?.[1] ?? (cell.metadata?.choices ? textOf(cell) : "")).trim();
  if (!text) return false;
  const choices = cell.metadata?.choices ?? values;
  const letters = text.toUpperCase().match(/\b[A-Z]\b/g) ?? [];
  const given = values ? letters.map((letter) => choices[LETTERS.indexOf(letter)]).filter(Boolean) : [text];
  if (document.getElementById(id).dataset.kind === "written" && !text.includes(present[0].trim())) {
    given[0] = present[0].includes(text) ? present[0] : `${text}\n\n${present[0]}`;
  }
  saved.bringIn(id, { given, checked, revealed, choices: values && choices });
  return true;
}

/** Gives the number of answers that it found. Code that is replaced is kept for "Undo reset". */
export function loadWork(text) {
  const { cells } = JSON.parse(text);
  const tasks = [...document.querySelectorAll(".lab-exercise, .course-question")];
  return tasks.filter(({ id }) => {
    const cell = cells.find((each) => each.metadata?.saved_as === id || textOf(each).startsWith(`<!-- ${id} -->`));
    const state = cell?.metadata?.saved ?? {};
    return answerTo(id) ? cell && loadQuestion(cell, id, state) : loadExercise(cells, id, state);
  }).length;
}
