"""Judgments by subtopic or assessor. Each group of a topic becomes a topic of its own."""

from typing import NamedTuple

import numpy as np

from trec_pr.core.pool import Pool
from trec_pr.core.ranking import Ranking
from trec_pr.model.arrays import Floats, Ints, ratio
from trec_pr.model.qrels import Assessments
from trec_pr.model.segments import Segments


class GroupPool(NamedTuple):
    """The lines of the judgments, sorted by topic, then by group in byte order."""

    groups: Segments  # of each topic
    pool: Pool  # whose topics are the groups
    lines: Ints  # where each sorted line stands in the assessments
    document: Ints


def assessments_of(pool: Pool) -> Assessments:
    assert pool.qrels.assessments is not None  # measures are matched to judgments beforehand
    return pool.qrels.assessments


def group_pool(pool: Pool) -> GroupPool:
    def build() -> GroupPool:
        lines, document = assessments_of(pool)
        keys = lines.segments.owner * (len(lines) + 1) + pool.qrels.group_places["group"]
        order = keys.argsort(kind="stable")
        _, firsts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
        groups = Segments.of_owners(lines.segments.owner[order[firsts]], len(lines.segments))
        by_group = Pool(Segments(sizes), lines.values[order], pool.qrels)
        return GroupPool(groups, by_group, order, document[order])

    return pool.remembered("groups", build)


class Grouped(NamedTuple):
    """`ranking` has one topic for each group; `groups` says which belong to which real topic."""

    groups: Segments
    ranking: Ranking

    def mean(self, values: Floats) -> Floats:
        return ratio(self.groups.sum(values), self.groups.lengths)


def by_group(ranking: Ranking) -> Grouped:
    def build() -> Grouped:
        whole = group_pool(ranking.pool)
        groups, numbers = whole.groups.select(ranking.topics)
        members, lines = whole.pool.topics.select(numbers)
        hit_of_document = np.full(len(ranking.pool.grades), -1)
        hit_of_document[ranking.document] = np.arange(len(ranking.rank))
        hit = hit_of_document[whole.document[lines]]
        kept = np.flatnonzero(hit >= 0)
        kept = kept[(members.owner[kept] * len(ranking.rank) + hit[kept]).argsort()]
        split = Ranking(
            whole.pool,
            numbers,
            ranking.length[groups.owner],
            Segments.of_owners(members.owner[kept], len(numbers)),
            ranking.rank[hit[kept]],
            whole.pool.grades[lines[kept]],
            ranking.match[hit[kept]],
            ranking.source,
        )
        return Grouped(groups, split)

    return ranking.remembered("groups", build)
