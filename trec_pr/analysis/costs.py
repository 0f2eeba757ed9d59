"""How far a run's scores move with the order of its ties."""

from typing import NamedTuple

from trec_pr.core.ranking import Source
from trec_pr.evaluation.evaluator import Evaluator
from trec_pr.evaluation.results import Results


class Span(NamedTuple):
    low: float
    high: float


def tie_orders(evaluator: Evaluator, source: Source) -> list[Results]:
    """The results with the ties in the worst order and in the best."""
    return [evaluator.results(evaluator.judge.rank(source, ties)) for ties in ("worst", "best")]
