"""Tables that put several fits side by side."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from causalstats.arrays import Interval
from causalstats.effect import Effect
from causalstats.errors import SpecificationError, check_option, quoted
from causalstats.intervals import error_name, intervals_table
from causalstats.models import Model
from causalstats.tables import Labels, Table, number, relabel, visible_digits

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "+"))
Fits = Mapping[str, Any] | Sequence[Any]


def estimates_table(fits: Fits, *, digits: int = 3, heading: str = "Method") -> Table:
    """One row for each fit: estimate, standard error, interval and p-value.

    `fits` is a dict by label, or a list, which is labelled by method. The note gives N, the
    estimand and the kinds of error.

    >>> fits = [naive(nhefs, "wt82_71", "qsmk"), iptw(nhefs, "wt82_71", "qsmk", confounders)]
    >>> estimates_table(fits, digits=2).rows[1]
    ('IPTW', '3.44', '0.51', '2.45 to 4.44', '<0.001')
    """
    rows = comparable(fits)
    effects = [(label, fit) for label, fit in rows if isinstance(fit, Effect)]
    notes = [
        *_by_value("Estimand", ((k, f"{fit.population} as a {fit.measure}") for k, fit in effects)),
        *_by_value("N", ((label, f"{fit.n:,}") for label, fit in effects)),
        *_shared_notes(effects),
    ]
    if sparse := [label for label, fit in effects if fit.risks]:
        notes.append(f"Newcombe's interval, as events are few: {', '.join(sparse)}.")
    return intervals_table(heading, rows, notes, digits)


def coefficient_table(
    fits: Fits,
    *,
    labels: Labels = None,
    keep: str | Sequence[str] | None = None,
    digits: int = 3,
    stars: bool = True,
    r_squared: bool = True,
) -> Table:
    """One column for each fit: coefficients, standard errors in brackets, stars, N and R².

    A `Model` or a regression estimator shows all its terms, and any other estimator its effect.
    `keep` chooses and orders terms, and `labels` renames them; in both, `exercise` stands for
    every `exercise[level]`.

    >>> fits = {"Crude": ols(nhefs, "wt82_71 ~ qsmk", se="classical")}
    >>> coefficient_table(fits, keep="qsmk", labels={"qsmk": "Quit"}).rows
    (('Quit', '2.541***'), ('', '(0.451)'), ('N', '1,566'), ('R²', '0.020'))
    """
    columns = labelled(fits, (Effect, Model))
    models = [_regression_of(fit) for _, fit in columns]
    estimates = [
        model.intervals() if model else {fit.treatment: fit}
        for model, (_, fit) in zip(models, columns, strict=True)
    ]
    terms = list(dict.fromkeys(term for column in estimates for term in column))
    if keep is not None:
        terms = _chosen(terms, [keep] if isinstance(keep, str) else keep)
    rows: list[tuple[str, ...]] = []
    for term in terms:
        cells = [_cells(column.get(term), digits, stars) for column in estimates]
        rows += zip((relabel(term, labels), ""), *cells, strict=True)
    rows.append(("N", *(f"{fit.n:,}" for _, fit in columns)))
    explained = [number(model.r_squared) if model else "" for model in models]
    if r_squared and any(explained):
        rows.append(("R²", *explained))
    scales = [
        (label, _scale_of(model, fit)) for model, (label, fit) in zip(models, columns, strict=True)
    ]
    notes = _shared_notes(columns, "Standard errors in brackets")
    if any(scale != "difference" for _, scale in scales):
        notes += _by_value("Scale", scales)
    if stars:
        notes.append(", ".join(f"{mark} p < {limit}" for limit, mark in reversed(STARS)) + ".")
    return Table(("Term", *(label for label, _ in columns)), tuple(rows), notes=tuple(notes))


def labelled(fits: Fits, kinds: tuple[type, ...]) -> list[tuple[str, Any]]:
    if isinstance(fits, Mapping):
        pairs = [(str(label), fit) for label, fit in fits.items()]
    else:
        listed = fits if isinstance(fits, Iterable) else [fits]
        pairs = [(getattr(fit, "method", f"({i})"), fit) for i, fit in enumerate(listed, 1)]
    if not pairs or not all(isinstance(fit, kinds) for _, fit in pairs):
        raise SpecificationError(
            f"Expected fits of type {quoted(kind.__name__ for kind in kinds)} in a dict or a list, "
            f"but got {quoted(type(fit).__name__ for _, fit in pairs) or 'none'}."
        )
    return pairs


def comparable(fits: Fits) -> list[tuple[str, Interval]]:
    """Labelled estimates that can share a column heading or an axis."""
    pairs = labelled(fits, (Interval,))
    if len({(fit.is_ratio, fit.level) for _, fit in pairs}) > 1:
        raise SpecificationError(
            f"{quoted(label for label, _ in pairs)} mix ratios with differences, or levels of "
            "interval. Show each kind on its own."
        )
    return pairs


def _regression_of(fit: Effect | Model) -> Model | None:
    if isinstance(fit, Model):
        return fit
    return fit.model if fit.details.outcome_fit else None


def _scale_of(model: Model | None, fit: Any) -> str:
    if model:
        return "log odds" if model.fit.logistic else "difference"
    return f"{fit.measure}, with the error of its logarithm" if fit.is_ratio else "difference"


def _chosen(terms: list[str], keep: Sequence[str]) -> list[str]:
    for name in keep:
        check_option("keep", name, list(dict.fromkeys([t.split("[")[0] for t in terms] + terms)))
    return [term for name in keep for term in terms if name in (term, term.split("[")[0])]


def _cells(value: Interval | None, digits: int, stars: bool) -> tuple[str, str]:
    if value is None:
        return "", ""
    digits = visible_digits(value, digits)
    mark = next((mark for limit, mark in STARS if stars and value.p_value < limit), "")
    return number(value.estimate, digits) + mark, f"({number(value.se, digits) or 'undefined'})"


def _shared_notes(fits: list[tuple[str, Any]], errors: str = "Standard errors") -> list[str]:
    notes = _by_value(
        errors, ((label, error_name(fit.se_type, fit.cluster)) for label, fit in fits)
    )
    if any(fit.n_dropped for _, fit in fits):
        dropped = ((label, f"{fit.n_dropped:,}") for label, fit in fits)
        notes += _by_value("Rows dropped for missing values", dropped)
    return notes


def _by_value(topic: str, values: Iterable[tuple[str, str]]) -> list[str]:
    """`N: 226.` when the fits agree, and `N: 226 for A, B; 218 for C.` when they do not."""
    groups: dict[str, list[str]] = {}
    for label, value in values:
        groups.setdefault(value, []).append(label)
    parts = [f"{value} for {', '.join(labels)}" for value, labels in groups.items()]
    return [f"{topic}: {'; '.join(parts if len(groups) > 1 else groups)}."] if groups else []
