"""Reading a run, whose order may be given by scores or by ranks."""

from typing import Any

import numpy as np

from trec_pr.model.arrays import Floats
from trec_pr.model.entries import Entries
from trec_pr.model.errors import shown
from trec_pr.model.problems import Problems
from trec_pr.readers.numbers import parse_numbers
from trec_pr.readers.schemas import RUN
from trec_pr.readers.sources import read_entries
from trec_pr.readers.streams import name_of


def read_run(
    source: Any,
    run_format: str = "trec_results",
    *,
    name: str | None = None,
    keep: tuple[str, ...] = (),
    stop_at_error: bool = True,
) -> Entries:
    """`keep` names further columns to read, of "rank" and "tag"."""
    problems = Problems(name or name_of(source, "run"), stop_at_error=stop_at_error)
    schema = RUN._replace(extras=(*keep, "rank") if run_format == "ranks" else keep)
    run, meaning = read_entries(source, schema, problems)
    if not len(run):
        return run
    if run_format == "ranks":
        if meaning == "scores" and "rank" not in run.extras:
            raise problems.fatal("it has scores and no ranks; leave out -T ranks")
        return ordered_by_ranks(run, rank_column(run) if "rank" in run.extras else run.values)
    if meaning == "ranks":
        if run_format == "scores":
            raise problems.fatal("it has ranks and no scores; leave out -T scores")
        return ordered_by_ranks(run, run.values)
    if meaning in ("scores", "values") or run_format == "scores":
        return run
    if (run.values != np.floor(run.values)).any():
        return run

    steps = run.values[1:] > run.values[:-1]
    rising = (steps | run.segments.boundaries()[1:-1]).all()
    if meaning == "integers" and rising and run.values.min() >= 0:
        return ordered_by_ranks(run, run.values)
    if meaning == "decimals" and not (rising and run.segments.lengths.max() > 1):
        return run
    row = int(np.append(False, ~steps & ~run.segments.boundaries()[1:-1]).argmax())
    raise problems.fatal(
        "the whole numbers in the third column could be ranks or scores; "
        "say which with -T ranks or -T scores (run_format= in Python)",
        run.lines(np.array([row]))[0],
    )


def rank_column(run: Entries) -> Floats:
    ranks, _ = parse_numbers(run.extras["rank"])
    if len(bad := np.flatnonzero(~np.isfinite(ranks))):
        found = shown(run.extras["rank"][bad[0]])
        line = next(iter(run.lines(bad[:1])), None)
        raise run.problems.fatal(f"found the rank {found}; expected a number", line)
    return ranks


def ordered_by_ranks(run: Entries, ranks: Floats) -> Entries:
    """Scores that count down to 1 in each topic, and so are exact in float32."""
    if not np.isfinite(ranks).all():
        raise run.problems.fatal("a rank is infinite")
    if len(ranks) and (np.ptp(ranks) >= 2**24 or (ranks != np.floor(ranks)).any()):
        pairs = np.column_stack((run.segments.owner, ranks))
        ranks = np.unique(pairs, axis=0, return_inverse=True)[1].ravel() + 0.0  # close the gaps
    filled = run.segments.lengths > 0
    last = np.maximum.reduceat(ranks, run.segments.starts[:-1][filled]) if len(ranks) else ranks
    ranked = run.with_values(last.repeat(run.segments.lengths[filled]) + 1 - ranks)
    ranked.from_ranks = True
    return ranked
