"""A question as a form in notes and slides, and as a worked question in print."""

from collections.abc import Iterable
from dataclasses import dataclass

from coursesite.labs.attributes import is_question
from coursesite.labs.blocks import Pieces, contained, div, paragraph, worth
from coursesite.labs.questions import Kind, Question, read_question, read_questions
from coursesite.language import Words
from coursesite.reading.markdown import Div, Node, rewrite


@dataclass(frozen=True)
class Home:
    """The page that an answer is given on."""

    course: str
    page: str
    """Its name in saved answers."""
    graded: bool = False
    styles: str = ""
    script: str = ""
    """A lab loads both itself."""


def with_forms(nodes: Iterable[Node], home: Home, words: Words) -> list[Node]:
    def change(node: Node) -> list[Node] | None:
        if isinstance(node, Div) and is_question(node):
            return rewrite(_form(read_question(node), home, words), change)
        return None

    read_questions(nodes := list(nodes))
    return rewrite(nodes, change)


def _form(question: Question, home: Home, words: Words) -> list[Node]:
    where = question.where
    html, typst = Pieces("question.html", where, words), Pieces("question.typ", where, words)
    points = worth(question.points, words) if home.graded else ""
    fields: list[Node] = []
    replies: list[Node] = []
    if question.kind is Kind.SEVERAL:
        fields.append(paragraph(f"*{words('Choose all that apply.')}*", where))
    elif question.kind is not Kind.ONE:
        fields.append(html.block(question.kind, tolerance=question.tolerance))
    for label, choice in question.labelled():
        if question.kind is Kind.NUMBER:
            text = f"{html.inline('target', choice=choice)} {choice.text} `</span>`{{=html}}"
            replies.append(paragraph(text, choice.where))
        else:
            start = html.inline("choice", question=question, choice=choice)
            text = f"{start} **{label}.** {choice.text} `</span></label>`{{=html}}"
            fields.append(paragraph(text, choice.where))
        if choice.feedback:
            replies += html.around("reply", choice.feedback, choice=choice)
    return [
        html.block("open", question=question, home=home, points=points),
        typst.block("open"),
        *html.around("prompt", question.prompt, question=question),
        *fields,
        html.block("controls", question=question),
        typst.block("key"),
        div('{.content-visible when-format="html"}', replies, where),
        div('{.content-visible when-format="typst"}', question.key(words), where),
        html.block("explanation"),
        *contained(question.explanation),
        html.block("close"),
        typst.block("close"),
    ]
