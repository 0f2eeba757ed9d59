import pytest
from support import float32, random_case

import trec_pr


def slow_order(scores, grades, ties, single):
    docs = list(scores)
    if ties != "input":
        docs.sort(reverse=ties != "docid-asc")
    if ties in ("best", "worst"):
        docs.sort(key=lambda doc: max(grades.get(doc, -1), -1), reverse=ties == "best")
    return sorted(docs, key=lambda doc: -(float32(scores[doc]) if single else scores[doc]))


@pytest.mark.parametrize("ties", ["docid-desc", "docid-asc", "input", "best", "worst"])
@pytest.mark.parametrize("rules", ["9", "10"])
def test_tie_rules(ties, rules, small_blocks):
    for seed in range(15):
        qrels, run = random_case(seed)
        results = trec_pr.evaluate(
            qrels, run, "relstring.99", ties=ties, rules=rules, missing="skip"
        )
        for topic, grades in results.per_topic("relstring.99").items():
            judged = qrels[topic]
            order = slow_order(run[topic], judged, ties, rules == "9")
            signs = (
                "-" if d not in judged else "." if judged[d] < 0 else str(judged[d]) for d in order
            )
            assert grades == "".join(signs)


def test_extreme_scores_order_as_in_float32():
    run = {"1": {"a": 1e39, "b": float("inf"), "c": 1e-50, "d": -0.0, "e": float("-inf")}}
    qrels = {"1": {"a": 1, "b": 2, "c": 3, "d": 4, "e": 5}}
    assert trec_pr.evaluate(qrels, run, "relstring").per_topic("relstring") == {"1": "21435"}
    assert trec_pr.evaluate(qrels, run, "relstring", rules=10).per_topic("relstring") == {
        "1": "21345"
    }


def test_self_hits_can_be_dropped():
    qrels, run = {"7": {"a": 1}}, {"7": {"7": 2.0, "a": 1.0}}
    assert trec_pr.evaluate(qrels, run, "RR")["RR"] == 0.5
    assert trec_pr.evaluate(qrels, run, "RR", exclude_self_hits=True)["RR"] == 1
