import io
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import ir_measures
import pytest
from support import BASELINE, FIXTURES, QRELS, RERANKED, TUNED, load

import trec_pr

RUNS = [BASELINE, RERANKED, TUNED]


def reference(run):
    return ir_measures.AP.calc_aggregate(*load(QRELS, run))


def test_results():
    results = trec_pr.evaluate(QRELS, BASELINE, ["AP", "P.5", "num_rel_ret", "gm_map"])
    assert list(results) == ["AP", "P_5", "num_rel_ret", "gm_map"]
    assert results["AP"] == pytest.approx(reference(BASELINE)) and results["P.5"] == results["P_5"]
    assert results.per_topic("AP")["116"] == 0 and type(results["num_rel_ret"]) is int
    assert list(results.to_frame().columns) == ["topic", "measure", "value"]
    assert len(results.to_frame()) + 4 == len(results.to_frame(summary=True)) == 16 * 3 + 4
    assert results.to_wide_frame()["AP"].to_dict() == results.per_topic("AP")
    assert f"AP={reference(BASELINE):.4f}" in repr(results)
    with pytest.raises(KeyError, match="P_5"):
        results["nDCG"]


def test_results_are_immutable_and_picklable():
    results = trec_pr.evaluate(QRELS, TUNED)
    with pytest.raises(AttributeError):
        results.run = "other"
    with pytest.raises(ValueError, match="read-only"):
        results.score("map").values[0] = 1
    again = pickle.loads(pickle.dumps(results))
    assert again == results and again.signature == results.signature
    assert again.per_topic("map") == results.per_topic("map")


def test_names_stay_text_in_notebooks_and_frames():
    qrels, run = io.BytesIO(b"t\xff 0 a 1\n"), io.BytesIO(b"t\xff Q0 a 1 1 r\n")
    results = trec_pr.Evaluator(qrels, "AP").evaluate(run, "<script>")
    assert "&lt;script&gt;" in results._repr_html_()
    assert results.to_frame().topic.tolist() == results.to_wide_frame().index.tolist() == ["t\\xff"]


@pytest.mark.parametrize(
    "option",
    [
        *(
            {"rules": 10},
            {"ties": "input"},
            {"missing": "skip"},
            {"relevance_level": 2},
            {"depth": 0},
        ),
        *({"judged_only": True}, {"exclude_self_hits": True}, {"duplicates": "best"}),
        *({"run_format": "ranks"}, {"collection_size": 9}),
    ],
)
def test_every_setting_is_in_the_signature(option):
    assert trec_pr.Evaluator(QRELS, **option).signature != trec_pr.Evaluator(QRELS).signature


def test_the_signature_tells_judgments_apart():
    variants = [
        {"1": {"a": 1}},
        {"1": {"a": 2}},
        {"1": {"b": 1}},
        {"2": {"a": 1}},
        {"1": {"a": 1, "b": 0}},
    ]
    assert len({trec_pr.Evaluator(qrels).signature for qrels in variants}) == len(variants)


def test_notices_are_warnings_at_the_callers_line():
    with pytest.warns(trec_pr.TrecPrWarning, match="counted as zero") as caught:
        trec_pr.evaluate(QRELS, BASELINE)
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        trec_pr.evaluate(QRELS, BASELINE, missing="zero")


@pytest.mark.parametrize(
    "option", [{"tie": "input"}, {"ties": "random"}, {"depth": 1.5}, {"relevance_level": "2"}]
)
def test_bad_options(option):
    with pytest.raises(trec_pr.UsageError):
        trec_pr.evaluate(QRELS, TUNED, **option)


def test_an_evaluator_is_safe_to_share():
    evaluator = trec_pr.Evaluator(QRELS, ["AP", "all_trec"])
    with ThreadPoolExecutor(8) as pool:
        values = [results["AP"] for results in pool.map(evaluator.evaluate, RUNS * 10)]
    assert values == pytest.approx(list(map(reference, RUNS)) * 10)


def test_many_runs_and_a_bad_one():
    errors = []
    runs = {"first": TUNED, "bad": {"nowhere": {"a": 1.0}}, "last": load(QRELS, RERANKED)[1]}
    results = trec_pr.evaluate_many(QRELS, runs, "AP", on_error=errors.append)
    assert {one.run: one["AP"] for one in results} == pytest.approx(
        {"first": reference(TUNED), "last": reference(RERANKED)}
    )
    assert [type(error) for error in errors] == [trec_pr.NoCommonTopicError]
    with pytest.raises(trec_pr.NoCommonTopicError, match="bad"):
        trec_pr.evaluate_many(QRELS, runs)


def test_a_process_pool_that_spawns():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        results = trec_pr.evaluate_many(QRELS, FIXTURES / "runs", ["AP", "all_trec"], executor=pool)
    assert [one["AP"] for one in results] == pytest.approx(list(map(reference, RUNS)))


def test_a_dask_cluster():
    from distributed import Client, LocalCluster

    cluster = LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client:
        results = trec_pr.evaluate_many(QRELS, RUNS, "AP", executor=client.get_executor())
    assert [one["AP"] for one in results] == pytest.approx(list(map(reference, RUNS)))


def test_importing_the_package_is_light():
    code = "import sys, trec_pr; assert 'numpy' not in sys.modules; "
    code += "[getattr(trec_pr, n) for n in trec_pr.__all__]"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "make",
    [
        lambda: trec_pr.pr_curves(QRELS, BASELINE),
        lambda: trec_pr.best_cutoff(QRELS, BASELINE),
        lambda: trec_pr.compare(QRELS, [BASELINE, TUNED]),
        lambda: trec_pr.verify(QRELS, BASELINE, "AP", value=0.1),
        lambda: trec_pr.check_run(BASELINE),
    ],
)
def test_every_result_has_a_notebook_table_and_can_be_pickled(make):
    result = make()
    assert "<table" in result._repr_html_() and result.signature in result._repr_html_()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize(
    "call",
    [
        lambda no: trec_pr.evaluate(QRELS, TUNED, judged_only=no),
        lambda no: trec_pr.evaluate(QRELS, TUNED, exclude_self_hits=no),
        lambda no: trec_pr.pr_curves(QRELS, TUNED, graded=no),
        lambda no: trec_pr.compare(QRELS, RUNS, all_pairs=no),
        lambda no: trec_pr.compare(QRELS, RUNS).regressions(0.01, significant=no),
        lambda no: trec_pr.measure(higher_is_better=no),
    ],
)
def test_text_is_not_a_truth_value(call):
    with pytest.raises(trec_pr.UsageError, match="True or False"):
        call("False")


def test_a_single_topic_given_as_a_number():
    results = trec_pr.Evaluator({1: {"a": 1}, 2: {"a": 1}}, "AP", only_topic=1, missing="skip")
    assert results.evaluate({1: {"a": 1.5, "b": 2.5}, 2: {"a": 1.5}}).per_topic("AP") == {"1": 0.5}
