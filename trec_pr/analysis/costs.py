"""How far a run's scores move with the order of its ties."""

from typing import NamedTuple

from trec_pr.core.ranking import Source
from trec_pr.evaluation.evaluator import Evaluator


class Span(NamedTuple):
    low: float
    high: float


def tie_ranges(evaluator: Evaluator, source: Source) -> dict[str, Span]:
    """Each measure with the ties in the worst order and in the best."""
    worst, best = (
        evaluator.results(evaluator.judge.rank(source, ties)) for ties in ("worst", "best")
    )
    return {name: Span(*sorted((worst[name], best[name]))) for name in worst}
