import ir_measures
import pandas as pd
import pytest
from support import ROBUST, load, parse_measure, random_case

from trec_pr.compat import ir_measures as compat

CLAIMED = """AP AP(rel=2)@5 P@5 R(rel=2)@10 RR Rprec Bpref infAP nDCG nDCG@10 IPrec@0.7 Success@3
    SetP SetRelP SetR SetF(beta=2.0) SetAP NumQ NumRel NumRet NumRelRet"""
APART = ["nDCG(gains={1:3,2:9})@5", "P(judged_only=True)@5"]
LEFT = [
    "RR@10",
    "Judged@10",
    "ERR@10",
    "Compat",
    "IPrec@0.125",
    "P(rel=0)@5",
    "nDCG(dcg='exp-log2')@5",
]


@pytest.fixture
def installed():
    compat.install()
    yield
    compat.uninstall()


def by_topic(metrics):
    return {(metric.query_id, metric.measure): metric.value for metric in metrics}


def assert_same(names, qrels, run):
    measures = list(map(parse_measure, names))
    expected = by_topic(ir_measures.iter_calc(measures, qrels, run))
    means = ir_measures.calc_aggregate(measures, qrels, run)
    compat.install()
    try:
        assert by_topic(ir_measures.iter_calc(measures, qrels, run)) == expected
        assert ir_measures.calc_aggregate(measures, qrels, run) == pytest.approx(
            means, abs=1e-12, nan_ok=True
        )
    finally:
        compat.uninstall()


@pytest.mark.parametrize("seed", range(8))
def test_random_input(seed):
    for names in (CLAIMED.split(), ["AP", "RR@10", "Judged@5"], *([name] for name in APART)):
        assert_same(names, *random_case(seed))


def test_real_frames(data):
    qrels, run = load(data / ROBUST, data / "robust03/input.humR03dc.gz")
    frames = (
        pd.DataFrame(
            [(t, d, v) for t in one for d, v in one[t].items()],
            columns=["query_id", "doc_id", last],
        )
        for one, last in ((qrels, "relevance"), (run, "score"))
    )
    assert_same(CLAIMED.split(), *frames)


@pytest.mark.parametrize(
    ("qrels", "run"),
    [({"1": {"a": 1}}, {}), ({"1": {"a": 1}}, {"2": {"a": 1.0}}), ({}, {"1": {"a": 1.0}})],
)
def test_empty_input(qrels, run):
    assert_same(["AP", "NumQ"], qrels, run)


def test_a_topic_without_judgments():
    assert_same(
        ["AP", "NumQ", "NumRet"], {"1": {"a": 1}, "2": {}}, {"1": {"a": 1.0}, "2": {"a": 1.0}}
    )


def test_what_it_claims():
    assert all(compat.provider.supports(parse_measure(name)) for name in CLAIMED.split() + APART)
    assert not any(compat.provider.supports(parse_measure(name)) for name in LEFT)


def test_importing_changes_nothing():
    assert compat.provider not in ir_measures.DefaultPipeline.providers


def test_once_installed_it_does_the_work(installed):
    compat.install()
    assert ir_measures.DefaultPipeline.providers.count(compat.provider) == 1
    qrels = iter([ir_measures.Qrel(1, 7, 1)])  # integer ids, which pytrec_eval refuses
    metrics = ir_measures.iter_calc(
        [ir_measures.AP], qrels, iter([ir_measures.ScoredDoc(1, 7, 0.5)])
    )
    assert list(metrics) == [(1, ir_measures.AP, 1.0)]


def test_measures_come_in_a_fixed_order(installed):
    measures = list(map(parse_measure, CLAIMED.split()))
    found = [str(one.measure) for one in ir_measures.iter_calc(measures, *random_case(0))]
    assert found == sorted(found) and len(set(found)) == len(measures)
