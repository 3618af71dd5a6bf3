"""Marks one student's work. Her code runs in the sandbox, and its values are judged out here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from string import ascii_uppercase
from threading import Lock

from coursesite.grading.answers import Answer, Work
from coursesite.grading.assignment import Assignment
from coursesite.grading.numbers import to_number
from coursesite.grading.sandbox import Ended, Sandbox
from coursesite.labs.attributes import as_number
from coursesite.labs.keys import without_values
from coursesite.labs.questions import Kind, Question
from coursesite.labs.syntax import Exercise
from coursesite.language import Words
from coursesite.reading.markdown import to_markdown
from labkit.cells import Attempt, Attempted, Cell, Key, Verdict
from labkit.checks import judge
from labkit.comparing import ROUNDING_NOISE
from labkit.names import names_bound, names_read, nodes_of

# The first series to be read imports pandas, and no other thread may meet it half loaded.
_judging = Lock()


class _Incomparable(Exception):
    pass


@dataclass(frozen=True)
class Result:
    points: float | None
    """None until a person has marked it."""
    answer: str = ""
    said: str = ""
    """Plain text, with code between backticks."""
    advice: str = ""
    """The instructor's Markdown for this mistake."""
    is_reported: bool = False
    """A person should look, as when her code ran out of time. The next run tries it again."""


@dataclass
class Marker:
    assignment: Assignment
    sandbox: Sandbox
    words: Words
    _hers: dict[str, str] = field(default_factory=dict)
    """Her code so far that ran to an end, by exercise."""
    _passed: set[str] = field(default_factory=set)

    def mark(self, work: Work) -> dict[str, Result]:
        """By the item's id. In order, so that a right value is sent only after its exercise."""
        self.sandbox.next_student()
        results = {}
        for item in self.assignment.items:
            answer = work.answers.get(item.id, Answer([]))
            text = "\n\n".join(answer.parts).strip()
            if not text or (isinstance(item.task, Exercise) and text == item.task.starter.code):
                results[item.id] = Result(0, said=self.words("Not answered."))
            elif isinstance(item.task, Exercise):
                results[item.id] = replace(self._exercise(item.task, answer.parts), answer=text)
            else:
                results[item.id] = self._question(item.task, text, answer.choices)
        return results

    def _exercise(self, exercise: Exercise, code: list[str]) -> Result:
        *earlier, cell = self.assignment.lab.cells[: self.assignment.lab.position(exercise.id) + 1]
        assert cell.key
        outcomes: list[tuple[Attempted, Verdict]] = []
        try:
            for attempt in self._attempts(earlier, without_values(cell), code):
                attempted = self.sandbox.run(attempt)
                outcomes.append((attempted, _verdict(cell.key, attempted)))
                if outcomes[-1][1].passed:
                    self._passed.add(exercise.id)
                    break
        except Ended as ended:
            said = self.words("Python stopped, or ran out of memory.")
            if ended.timed_out:
                seconds = f"{self.sandbox.seconds:g}"
                said = self.words("It did not finish within {seconds} seconds.", seconds=seconds)
            return Result(0, said=said, is_reported=True)
        except _Incomparable:
            said = self.words("Its values could not be compared, so a person must mark it.")
            return Result(None, said=said, is_reported=True)
        self._hers[exercise.id] = "\n".join(filter(nodes_of, code))
        if exercise.id in self._passed:
            return Result(exercise.points)
        mistakes = (verdict.mistake for _, verdict in outcomes if verdict.mistake is not None)
        if (mistake := next(mistakes, None)) is not None:
            return Result(0, advice=to_markdown(exercise.mistakes[mistake].message))
        # The last attempt had no right values, so what it says can't pass one on.
        attempted, verdict = outcomes[-1]
        said = attempted.error.text if attempted.error else verdict.message
        if outcomes[0][0] != attempted:
            also = self.words("It was also tried with the right values from earlier exercises.")
            said = f"{said}\n{also}"
        return Result(0, said=said[:3000])

    def _attempts(self, earlier: list[Cell], cell: Cell, code: list[str]) -> Iterator[Attempt]:
        """The ways in which her answer may be right, whatever went wrong above it."""
        solutions, answers = self.assignment.solutions, dict(self._hers)
        mended: list[Cell] = []
        failed = [each.id for each in earlier if each.number and each.id not in self._passed]
        for each in earlier:
            key = each.key and Key(each.key.expected)
            mended.append(replace(each, key=key, own=[] if each.id in failed else each.own))
            if each.id in failed and each.own:  # The solution's function stands in for hers.
                mended.insert(-1, Cell(f"solved {each.id}", number=each.number, own=each.own))
                answers[f"solved {each.id}"] = solutions[each.id]
        yield Attempt([*mended, cell], code, answers)

        # A name that she shares with a solution may carry her earlier error.
        checked = {name for each in earlier for name in (*each.forms, *each.own)}
        used = names_read(*code) - checked
        shared = [
            n for n in failed if used & names_bound(solutions[n]) & names_bound(answers.get(n, ""))
        ]
        if shared:
            yield Attempt([*mended, cell], code, answers | {n: solutions[n] for n in shared})
        if any(each.number for each in earlier):  # As on her own page.
            yield Attempt([*map(without_values, earlier), cell], code, self._hers)

    def _question(self, question: Question, text: str, values: list[str] | None) -> Result:
        if question.kind is Kind.WRITTEN:
            return Result(None, text)
        if question.kind is Kind.NUMBER:
            if (number := to_number(text.strip("*`$ ").removesuffix("."))) is None:
                return Result(0, text, self.words("This could not be read as a number."))
            within = (question.tolerance or 0) + ROUNDING_NOISE
            targets = [(as_number(choice.text), choice) for choice in question.choices]
            chosen = [c for n, c in targets if n is not None and abs(n - number) <= within]
            is_right = any(choice.right for choice in chosen)
        else:
            by_value = {choice.value: choice for choice in question.choices}
            letters = dict(zip(ascii_uppercase, _still(values, list(by_value)), strict=False))
            picked = [letters.get(letter, "") for letter in _letters(text)]
            if not picked or not by_value.keys() >= set(picked):
                return Result(0, text, self.words("This could not be read as letters of choices."))
            chosen = [choice for value, choice in by_value.items() if value in picked]
            is_right = chosen == [choice for choice in question.choices if choice.right]
            text = "\n".join(choice.text for choice in chosen)
        if is_right:
            return Result(question.points, text)
        advice = to_markdown(n for choice in chosen if not choice.right for n in choice.feedback)
        return Result(0, text, self.words("This is not right."), advice.strip())


def _verdict(key: Key, attempted: Attempted) -> Verdict:
    if attempted.values is None:
        return Verdict(False)
    try:
        with _judging:
            return judge(key, attempted.values)
    except Exception as error:  # She can send anything at all in the place of values.
        raise _Incomparable from error


def _letters(text: str) -> list[str]:
    """From "a, c", "A and C" or "B. Because a mean…"."""
    first = re.split(r"[.:\n]\s+(?=\S{2})", text.strip())[0]
    return re.findall(r"\b[A-Z]\b", first) or re.findall(r"\b[A-Z]\b", first.upper())


def _still(old: list[str] | None, new: list[str]) -> list[str]:
    """Her choices among today's. One that was reworded in its place is still hers."""
    if old is None or len(old) != len(new):
        return old or new
    return [b if a not in new and b not in old else a for a, b in zip(old, new, strict=True)]
