"""Finding the run's rows that have a judgment, and those that repeat a document."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from math import nan
from typing import Any, NamedTuple

import numpy as np

from trec_pr.model.arrays import Floats, Ints
from trec_pr.model.entries import Entries
from trec_pr.model.ids import Ids, TextIds
from trec_pr.model.parallel import thread_map
from trec_pr.model.qrels import Qrels
from trec_pr.model.twins import find_twins, hash_ids

_NONE = np.zeros(0, np.int64)


class Matches(NamedTuple):
    topic_number: Ints  # for each topic of the run, its number in the judgments, or -1
    rows: Ints  # the run's judged rows, ascending
    grades: Floats
    documents: Ints | None  # their rows in the judgments; not known after a join of dicts
    earlier: Ints = _NONE  # row `repeats[i]` has the same topic and document as `earlier[i]`
    repeats: Ints = _NONE


def join(run: Entries, qrels: Qrels | None) -> Matches:
    """Without judgments, this only finds the repeats."""
    known = qrels.topic_number if qrels else {}
    numbers = list(map(known.get, run.topics, repeat(-1)))
    topic_number = np.array(numbers, np.int64)
    judged = qrels.documents if qrels else None
    if run.mappings is not None and judged is not None and judged.mappings is not None:
        grades = _looked_up(run.mappings, judged.mappings, numbers, len(run))
        rows = np.flatnonzero(grades == grades)
        return Matches(topic_number, rows, grades[rows], None)

    judged_hashes = judged.hashes if judged is not None else None

    def in_slab(slab: slice) -> tuple[Ints, Ints, Ints, Ints]:
        rows = run.segments.rows_in(slab)
        size = rows.stop - rows.start
        ids = Ids(run.docs.slice(rows).array)
        topic, hashes, documents = run.segments.part(slab).owner, hash_ids(ids), _NONE
        if judged is not None and judged_hashes is not None:
            shared = np.flatnonzero(topic_number[slab] >= 0)
            segments, documents = judged.segments.select(topic_number[slab][shared])
            topic = np.concatenate((topic, shared.repeat(segments.lengths)))
            hashes = np.concatenate((hashes, judged_hashes[documents]))
            ids = Ids.concatenate([ids, judged.docs.take(documents)])
        earlier, later = find_twins(topic, ids, hashes)
        order = earlier.argsort()
        earlier, later = earlier[order] + rows.start, later[order]
        found = later >= size
        return (
            earlier[found],
            documents[later[found] - size],
            earlier[~found],
            later[~found] + rows.start,
        )

    parts = list(thread_map(in_slab, run.segments.slabs()))
    rows, documents, earlier, repeats = map(np.concatenate, zip(*parts, strict=True))
    grades = judged.values[documents] if judged is not None else np.zeros(0)
    order = repeats.argsort()
    return Matches(topic_number, rows, grades, documents, earlier[order], repeats[order])


def _looked_up(
    rankings: Sequence[Mapping[str, Any]],
    judgments: Sequence[Mapping[str, Any]],
    numbers: list[int],
    size: int,
) -> Floats:
    """Each row's grade, or NaN. The judgments' dicts are hash tables already."""
    unjudged: Mapping[str, Any] = {}
    getters = [(judgments[number] if number >= 0 else unjudged).get for number in numbers]
    grades: Any = map(map, getters, rankings, repeat(repeat(nan)))
    return np.fromiter(chain.from_iterable(grades), np.float64, size)


def lower_copies(run: Entries, matches: Matches) -> Ints:
    """Of the rows that share a topic and document, all but the first with the highest score."""
    rows = np.union1d(matches.earlier, matches.repeats)
    topic, document = run.segments.owner_of(rows), run.docs.take(rows).distinct()[1]
    order = np.lexsort((-run.values[rows], document, topic))
    again = (np.diff(topic[order]) == 0) & (np.diff(document[order]) == 0)
    lower: Ints = rows[order][1:][again]
    return lower


def self_hits(run: Entries) -> Ints:
    """Rows whose document has the id of their topic."""
    topics = Ids(TextIds(run.topics).array)

    def in_slab(slab: slice) -> Ints:
        rows = run.segments.rows_in(slab)
        owner = run.segments.part(slab).owner + slab.start
        return np.flatnonzero(run.docs.slice(rows).equals(topics.take(owner))) + int(rows.start)

    return np.concatenate(list(thread_map(in_slab, run.segments.slabs())))
