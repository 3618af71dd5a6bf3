"""Read a formula, and build its design matrix with formulaic."""

import keyword
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.algos import tokenize
from formulaic.transforms import TRANSFORMS

from causalstats.arrays.design import INTERCEPT, Design
from causalstats.errors import DataError, SpecificationError
from causalstats.expressions import QUOTED, Expression, marked, unmarked

FormulaLike = str | Sequence[str]


@dataclass(frozen=True)
class Terms:
    """The right-hand side of a formula, and the columns that it reads.

    Of those, `factors` are wrapped in `C()` and `bare` ones in nothing. `comparisons` pairs a
    column with a value that the formula tests it for.
    """

    text: str
    formula: SimpleFormula
    variables: tuple[str, ...]
    factors: tuple[str, ...]
    bare: tuple[str, ...]
    comparisons: tuple[tuple[str, object], ...]


def parse(covariates: FormulaLike, columns: Iterable[object]) -> Terms:
    """Parse "age + C(exercise)", or a list of such terms or of column names."""
    names = [name for name in columns if isinstance(name, str)]
    pieces = [covariates] if isinstance(covariates, str) else covariates
    if not isinstance(pieces, Iterable) or not all(isinstance(piece, str) for piece in pieces):
        raise SpecificationError(
            f"Expected a formula such as 'age + C(exercise)' or a list of column names, but got "
            f"{type(covariates).__name__}. Name the columns with strings."
        )
    text = " + ".join(_quote_awkward_names(piece, names) for piece in pieces if piece.strip())
    try:
        if "~" in QUOTED.sub("", _bare(text)):
            raise SpecificationError(f"{text!r} has a '~'. Give only the terms to its right.")
        formula = Formula(QUOTED.sub(lambda name: f"`{marked(name[1])}`", text) or "1")
        if not isinstance(formula, SimpleFormula) or "1" not in map(str, formula):
            raise SpecificationError(f"{text!r} must be one sum of terms that keeps the intercept.")
        factors = [(f.eval_method.value, f.expr) for term in formula for f in term.factors]
        expressions = [
            Expression(source if method == "python" else f"`{source}`")
            for method, source in factors
            if method != "literal"
        ]
    except (FormulaicError, SyntaxError) as error:
        raise SpecificationError(
            f"The formula {text!r} cannot be read: {str(error).splitlines()[0]} "
            "Join terms with +, and put an unusual column name in `backticks`."
        ) from error
    if power := re.search(r"(`[^`]*`|[\w.]+(?:\([^()]*\))?)\s*(?:\^|\*\*)\s*(\d+)", _bare(text)):
        raise SpecificationError(
            f"In a formula {power[0]!r} is not a power. Write I({power[1]}**{power[2]})."
        )
    bare = [unmarked(name) for method, name in factors if method == "lookup"]
    uses = [
        (name, expression.text.startswith("C("))
        for expression in expressions
        for name in expression.names()
        if name in names or name in bare or name not in TRANSFORMS
    ]
    variables = tuple(dict.fromkeys(name for name, _ in uses))
    if INTERCEPT in variables:
        raise SpecificationError(f"{INTERCEPT!r} is the constant term's name. Rename the column.")
    return Terms(
        text,
        formula,
        variables,
        tuple(name for name, as_factor in uses if as_factor),
        tuple(bare),
        tuple(pair for expression in expressions for pair in expression.comparisons()),
    )


def _quote_awkward_names(text: str, names: Sequence[str]) -> str:
    if text in names and not text.isidentifier():
        return f"`{text}`"
    awkward = [name for name in names if not name.isidentifier() and re.search(r"[^\W\d]", name)]
    awkward += filter(keyword.iskeyword, names)
    for name in sorted(awkward, key=len, reverse=True):
        whole_term = rf"(`[^`]*`)|(?:^|(?<=[+*:(,{{]))\s*{re.escape(name)}(?=\s*(?:$|[+*:),}}]))"
        text = re.sub(whole_term, lambda match: match[1] or f"`{match[0].strip()}`", text)
    return text


def _bare(text: str) -> str:
    """The formula with the insides of its Python expressions left out."""
    shown = {"python": "f()", "name": "`{}`"}
    tokens = [(token.kind.value, token.token) for token in tokenize(text) if token.kind]
    return "".join(
        word if word.isidentifier() else shown.get(kind, "{}").format(word) for kind, word in tokens
    )


def build(
    terms: Terms | ModelSpec, frame: pd.DataFrame, every_level: bool = False
) -> tuple[Design, ModelSpec]:
    """The design matrix, and the specification that builds the same columns for other rows."""
    spec = terms
    if isinstance(spec, Terms):
        spec = ModelSpec(
            spec.formula, na_action="ignore", output="pandas", ensure_full_rank=not every_level
        )
    keywords = {marked(name): frame[name] for name in frame if keyword.iskeyword(name)}
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("error", DataMismatchWarning)
            matrix = spec.get_model_matrix(frame.assign(**keywords), context={})
    except (FormulaicError, DataMismatchWarning, ValueError, TypeError) as error:
        raise SpecificationError(
            f"The formula '{spec.formula}' does not fit these data: {error}"
        ) from error
    names = (INTERCEPT, *map(_readable, matrix.columns[1:]))
    values = np.asfortranarray(matrix.to_numpy(dtype=np.float64))
    for name, finite in zip(names, np.isfinite(values).sum(axis=0), strict=True):
        if finite < len(values):
            raise DataError(
                f"The term {name!r} is undefined or infinite in {len(values) - finite} rows, as "
                "the logarithm of zero is. Change the transformation, or remove those rows."
            )
    return Design(values, names), matrix.model_spec


def _readable(name: str) -> str:
    """`C(exercise)[T.1.0]` becomes `exercise[1]`, and `I(age ** 2)` becomes `age²`."""
    name = unmarked(name)
    name = re.sub(r"\bC\((`[^`]*`|\w+)(?:,(?:[^()]|\([^()]*\))*)?\)(?=\[)", r"\1", name)
    name = re.sub(r"\[(?:T\.)?([^\]]*?)(?:\.0)?\]", r"[\1]", name)
    name = re.sub(r"\bI\((`[^`]*`|\w+) \*\* ([23])\)", lambda m: m[1] + "²³"[int(m[2]) - 2], name)
    return name.replace("`", "")


def level_name(level: object) -> str:
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)
