import math

import pytest
import pytrec_eval as original
from support import COVID, QRELS, TUNED, load, random_case

from trec_pr import DuplicateError, TrecPrWarning
from trec_pr.compat import pytrec_eval as adapter

ASKED = [
    original.supported_measures,
    {"official"},
    {"P.3,7", "P_20", "P", "ndcg_cut.10", "map_cut_5", "recall.1,100", "recip_rank", "set_F.2"},
    {"iprec_at_recall.0.125,0.5", "Rprec_mult_1.5", "success_3", "11pt_avg.0.2,0.8"},
]


def assert_same(qrels, run, *arguments):
    theirs = original.RelevanceEvaluator(qrels, *arguments).evaluate(run)
    ours = adapter.RelevanceEvaluator(qrels, *arguments).evaluate(run)
    assert list(ours) == list(theirs)
    for topic, values in theirs.items():
        assert ours[topic] == {name: 0.0 if math.isnan(v) else v for name, v in values.items()}
        assert {type(value) for value in ours[topic].values()} == {float}


@pytest.mark.parametrize("measures", ASKED)
@pytest.mark.parametrize("options", [(), (2,), (1, True)])
def test_random_input(measures, options):
    for seed in range(8):
        qrels, run = random_case(seed)
        assert_same(
            qrels | {"none": {}, "e": {"a": 1}},
            run | {"none": {"a": 1.0}, "e": {}},
            measures,
            *options,
        )


def test_real_input(data):
    assert_same(*load(data / COVID, data / "covid-r1/BERT"), original.supported_measures)


@pytest.mark.parametrize(
    ("qrels", "run"),
    [({"1": {"a": 1}}, {}), ({"1": {"a": 1}}, {"2": {"a": 1.0}}), ({"1": {}}, {"1": {"a": 1.0}})],
)
def test_nothing_in_common(qrels, run):
    assert_same(qrels, run, {"map"})


def test_the_rest_of_the_api():
    assert adapter.supported_measures == original.supported_measures
    assert adapter.supported_nicknames == original.supported_nicknames
    for name, path in (("parse_qrel", QRELS), ("parse_run", TUNED)):
        with open(path) as file, open(path) as again:
            lines = again.readlines()
            assert (
                getattr(adapter, name)(file)
                == getattr(adapter, name)(lines)
                == getattr(original, name)(lines)
            )
    for name in ("map", "num_ret", "gm_map"):
        values = [-0.3, -1.2, -2.0]
        assert adapter.compute_aggregated_measure(
            name, values
        ) == original.compute_aggregated_measure(name, values)
    with pytest.raises(ValueError, match="unknown measure"):
        adapter.RelevanceEvaluator({"1": {"a": 1}}, {"nonsense"})
    with pytest.raises(DuplicateError):
        adapter.parse_run(["1 Q0 a 1 1 r"] * 2)


def test_skipped_topics_are_noticed_once():
    evaluator = adapter.RelevanceEvaluator({"1": {"a": 1}, "2": {"a": 1}}, {"map"})
    with pytest.warns(TrecPrWarning) as caught:
        for topic in "12":
            evaluator.evaluate({topic: {"a": 1.0}})
    assert len(caught) == 1
