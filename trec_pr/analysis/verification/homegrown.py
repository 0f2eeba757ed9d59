"""Checking a user's scores, mean or function against one measure."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from trec_pr.analysis.verification import diagnosis, edge_cases
from trec_pr.analysis.verification.causes import REMEDIES
from trec_pr.analysis.verification.claim import Claim
from trec_pr.analysis.verification.report import AGREES, DISAGREES, Check, Verification
from trec_pr.analysis.verification.variants import Variants
from trec_pr.core.ranking import Source
from trec_pr.evaluation.judge import Judge
from trec_pr.measures.measure import Measure
from trec_pr.measures.names import parse_measures
from trec_pr.model.entries import Entries
from trec_pr.model.errors import TrecPrError, UsageError, counted, sample, shown
from trec_pr.model.rows import SUMMARY_TOPIC
from trec_pr.readers.claims import read_claims
from trec_pr.readers.columns import id_text
from trec_pr.readers.streams import is_file


def the_measure(measures: Sequence[Measure]) -> Measure:
    if len(measures) != 1:
        raise UsageError(
            "a homegrown metric is checked against one measure; name it, as in -m nDCG@10"
        )
    definition = measures[0].definition
    if definition.summary not in ("mean", "sum") or definition.takes not in ("curve", "ranking"):
        raise UsageError(f"{measures[0].name} cannot be diagnosed: it is no plain mean over topics")
    return measures[0]


class Homegrown:
    def __init__(self, judge: Judge, source: Source, measure: Measure) -> None:
        self.judge, self.measure = judge, measure
        self.variants = Variants(judge, source, measure)

    def _claim(self, by_topic: Mapping[str, str], mean: str | None, **how: bool) -> Claim:
        return Claim(by_topic, mean, self.variants.topics, self.variants.unjudged_topics, **how)

    def of_value(self, value: Any) -> Verification:
        claim = self._claim({}, str(value))
        expected = self.variants.outcome({}).mean
        if self.measure.definition.bounds[1] == 1 and expected <= 1 < float(value) <= 100:
            raise UsageError(
                f"{value} looks like a percentage; {self.measure.name} runs from 0 to 1"
            )
        return self._report("your mean", claim)

    def of_scores(self, scores: Any) -> Verification:
        if is_file(scores):
            texts = read_claims(scores, cache(self._names_the_measure))
        else:
            texts = {id_text(topic): str(value) for topic, value in dict(scores).items()}
        mean = None if SUMMARY_TOPIC in self.variants.topics else texts.pop(SUMMARY_TOPIC, None)
        if not texts and mean is None:
            raise UsageError("no scores were given")
        return self._report("your scores", self._claim(texts, mean))

    def _names_the_measure(self, text: str) -> bool:
        """Whatever its relevance level, which trec_eval's output does not show."""
        try:
            found = (
                parse_measures(text, self.judge.settings.rules)
                if text[:1].isalpha() or "pt_" in text
                else []
            )
        except TrecPrError:
            return False
        ours = self.measure.arguments
        return [
            one.definition is self.measure.definition
            and all(
                value in (None, ours[key])
                if key in ("rel", "judged_only", "collection_size")
                else value == ours[key]
                for key, value in one.arguments.items()
            )
            for one in found
        ] == [True]

    def of_function(self, function: edge_cases.Function, seed: int) -> Verification:
        run, judgments = self.variants.source.run, self.judge.qrels.documents
        outcomes = {}
        for at, topic in enumerate(run.topics):
            if (number := self.judge.qrels.topic_number.get(topic)) is not None:
                grades = {
                    doc: int(g) if g.is_integer() else g
                    for doc, g in _as_dict(judgments, number).items()
                }
                outcomes[topic] = edge_cases.call(function, grades, _as_dict(run, at))
        texts = {
            topic: repr(value) for topic, value in outcomes.items() if not isinstance(value, str)
        }
        failed = {topic: value for topic, value in outcomes.items() if isinstance(value, str)}
        report = self._report("your function", self._claim(texts, None, from_function=True))
        examples = edge_cases.Trial(function, self.measure, self.judge.settings).counterexamples(
            seed
        )
        check, notes = report.checks[0], [report.checks[0].note]
        for topic, what in list(failed.items())[:1]:
            notes.append(
                f"it failed on {counted(len(failed), 'topic')}: on {shown(topic)} it {what}"
            )
        checks = [
            check._replace(
                verdict=DISAGREES if failed else check.verdict, note="; ".join(filter(None, notes))
            )
        ]
        kinds = ", ".join(example.kind for example in examples)
        checks.append(
            Check(self.measure.name, "edge cases", DISAGREES if examples else AGREES, note=kinds)
        )
        name = getattr(function, "__name__", "")
        return report._replace(
            checks=checks,
            counterexamples=examples,
            function=name if name.isidentifier() else "metric",
        )

    def _report(self, against: str, claim: Claim) -> Verification:
        variants, outcome = self.variants, self.variants.outcome({})
        agrees = claim.fits(outcome)
        explanations = [] if agrees else diagnosis.explain(variants, claim)
        worst = diagnosis.worst_topics(variants, claim)
        given = claim.given if claim.given.any() else outcome.counted
        gaps = np.abs(claim.values - outcome.values)[claim.given].tolist()
        gaps += [abs(claim.mean - outcome.mean)] if claim.mean is not None else []
        value = outcome.mean if claim.shows_averaging else float(outcome.values[given].mean())
        yours = claim.mean
        if yours is None and claim.given.any():
            listed = [*claim.values[given], *claim.others.values()]
            yours = float(
                np.sum(listed) if self.measure.definition.summary == "sum" else np.mean(listed)
            )
        notes = ["; or ".join(map(" + ".join, explanations))]
        if not agrees and not claim.is_lone_mean and claim.shows_averaging:
            lacked = [variants.topics[at] for at in np.flatnonzero(outcome.counted & ~claim.given)]
            notes += [
                f"no value for {counted(len(lacked), 'judged topic')} ({sample(lacked)})"
            ] * bool(lacked)
            notes += [
                f"{counted(len(claim.others), 'unjudged topic')} ({sample(claim.others)})"
            ] * bool(claim.others)
        check = Check(
            self.measure.name,
            against,
            AGREES if agrees else DISAGREES,
            int(given.sum()),
            max(gaps, default=None),
            value,
            yours,
            "; ".join(filter(None, notes)),
        )
        return Verification(
            [check],
            self.judge.signature(),
            explanations,
            {name: REMEDIES[name] for names in explanations for name in names},
            claim.is_lone_mean,
            worst,
            diagnosis.ranking_of(variants, worst[0]["topic"]) if worst else [],
            homegrown=True,
        )


def _as_dict(entries: Entries, topic: int) -> dict[str, float]:
    rows = entries.segments.span(topic)
    return dict(zip(entries.docs.slice(rows).tolist(), entries.values[rows].tolist(), strict=True))
