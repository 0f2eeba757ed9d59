import copy
import gzip
import io
from collections import OrderedDict
from dataclasses import make_dataclass
from decimal import Decimal
from enum import Enum
from pathlib import Path
from types import MappingProxyType

import ir_measures
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import trec_pr

QRELS = {"1": {"10": 2, "11": 0, "9": 1}, "2": {"10": 1}, "3": {"5": 1}}
RUN = {"2": {"12": 3.0, "10": 1.5}, "1": {"9": 2.0, "10": 2.0, "11": 4.0}}
MEASURES = [ir_measures.AP, ir_measures.nDCG @ 2, ir_measures.Bpref]


def rows(source):
    return [(topic, doc, value) for topic in source for doc, value in source[topic].items()]


def names(source):
    return ["query_id", "doc_id", "score" if source is RUN else "relevance"]


def frame(source, ids=object):
    return pd.DataFrame(rows(source), columns=names(source)).astype(
        {"query_id": ids, "doc_id": ids}
    )


def text(source):
    form = "{} Q0 {} 0 {} r\n" if source is RUN else "{} 0 {} {}\n"
    return "".join(form.format(*row) for row in rows(source))


def chunked(source):
    table = pa.Table.from_pandas(frame(source, "category"))
    padded = pa.concat_tables([table, table.slice(0, 0), table]).slice(2, len(table))
    return (
        padded.take([*range(len(table) - 2, len(table)), *range(len(table) - 2)])
        if source is RUN
        else padded
    )


def slotted(fields):
    base = make_dataclass("Base", fields[:2], slots=True)
    return make_dataclass("Row", fields[2:], bases=(base,), slots=True)


FORMS = {
    "dict": lambda source: source,
    "read-only mapping": lambda s: MappingProxyType({t: MappingProxyType(s[t]) for t in s}),
    "integer ids": lambda s: {int(t): {int(d): v for d, v in s[t].items()} for t in s},
    "mixed ids": lambda s: {
        t: {(int(d) if d == "10" else d): v for d, v in s[t].items()} for t in s
    },
    "NumPy scalars": lambda s: {
        np.int64(t): {np.str_(d): np.float32(v) for d, v in s[t].items()} for t in s
    },
    **{
        f"{ids} frame": lambda s, ids=ids: frame(s, ids)
        for ids in ("object", "string", "category", "string[pyarrow]", "int32", "float64")
    },
    "Arrow-backed frame": lambda s: frame(s).convert_dtypes(dtype_backend="pyarrow"),
    "float32 frame": lambda s: frame(s).astype({names(s)[2]: "float32"}),
    "PyTerrier frame": lambda s: (
        frame(s)
        .set_axis(["qid", "docno", "score" if s is RUN else "label"], axis=1)
        .assign(docid=0, query="x")
    ),
    "indexed frame": lambda s: frame(s).set_index(["query_id", "doc_id"]),
    "index beside weaker names": lambda s: (
        frame(s).assign(docid=0, query="x").set_index(["query_id", "doc_id"])
    ),
    "index that is a column too": lambda s: frame(s).set_index("query_id", drop=False),
    "categorical index": lambda s: frame(s, "category").set_index("doc_id"),
    "decimal ids": lambda s: pa.table(
        {name: pa.array(map(Decimal, one)) for name, one in frame(s).items()}
    ),
    "reversed frame": lambda s: frame(s).iloc[::-1],
    "dict of columns": lambda s: frame(s).to_dict("list"),
    "Arrow table": lambda s: pa.Table.from_pandas(frame(s)),
    "chunked, sliced table": chunked,
    "record batch": lambda s: pa.RecordBatch.from_pandas(frame(s)),
    "dict of Series": lambda s: dict(frame(s).items()),
    "dict of Arrow arrays": lambda s: {name: pa.array(one) for name, one in frame(s).items()},
    "record array": lambda s: frame(s).to_records(index=False),
    "tuples": rows,
    "named tuples": lambda s: (
        (ir_measures.ScoredDoc if s is RUN else ir_measures.Qrel)(*row) for row in rows(s)
    ),
    "dict records": lambda s: frame(s).to_dict("records"),
    "dataclasses": lambda s: list(
        map(make_dataclass("Row", names(s)), *zip(*rows(s), strict=True))
    ),
    "inherited slots": lambda s: list(map(slotted(names(s)), *zip(*rows(s), strict=True))),
    "text file": lambda s: io.StringIO(text(s)),
    "gzipped file": lambda s: io.BytesIO(gzip.compress(text(s).encode())),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    expected = ir_measures.calc_aggregate(MEASURES, QRELS, RUN)
    signature = trec_pr.evaluate(QRELS, RUN).signature
    for qrels, run in ((FORMS[form](QRELS), RUN), (QRELS, FORMS[form](RUN))):
        results = trec_pr.evaluate(qrels, run, MEASURES)
        assert {measure: results[measure] for measure in MEASURES} == pytest.approx(
            expected, abs=1e-12
        )
        assert results.signature == signature


def test_inputs_are_left_alone_and_later_changes_do_not_reach_an_evaluator():
    qrels, run = copy.deepcopy(QRELS), frame(RUN)
    evaluator = trec_pr.Evaluator(qrels, "AP")
    assert qrels == QRELS
    qrels["2"]["12"] = 1
    assert evaluator.evaluate(run, "mine").per_topic("AP")["2"] == 0.5
    pd.testing.assert_frame_equal(run, frame(RUN))


def test_later_changes_to_a_frame_do_not_reach_an_evaluator():
    qrels = frame(QRELS).astype({"relevance": float})
    evaluator = trec_pr.Evaluator(qrels, "AP")
    qrels.loc[:, "relevance"] = 0.0
    assert evaluator.evaluate(RUN).per_topic("AP")["2"] == 0.5


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ({"1": {"a": float("nan")}}, "topic '1', document 'a'"),
        ({"1": {"a": "high"}}, "topic '1', document 'a'"),
        ({"1": {None: 1.0}}, "topic '1', document None"),
        ({"1": {"": 1.0}}, "not empty"),
        ({"1": {"\ud800": 1.0}}, "Unicode"),
        (pd.DataFrame({"qid": ["1", None], "docno": ["a", "b"], "score": [1, 2]}), "document 'b'"),
        (pd.DataFrame({"qid": "1", "docno": [7, np.nan], "score": [1, 2]}), "document nan"),
        (
            pd.DataFrame({"qid": "1", "docno": ["a", "b"], "score": pd.array([1, None])}),
            "document 'b'",
        ),
        (
            pa.table({"qid": ["1"], "docno": ["a"], "score": pa.array([None], pa.float64())}),
            "document 'a'",
        ),
        (pd.DataFrame({"qid": ["1"], "score": [1]}), "doc_id or docno"),
        (frame(RUN).iloc[:0], "empty"),
        ({}, "empty"),
        ([], "empty"),
        (7, "expected a path"),
        ({"qid": "12", "docno": ["a", "b"], "score": [1, 2]}, "one length"),
        ([("1", "a", 1.0), ("1", "b")], "every record"),
        ([("1", "a", 1.0), ("1", "b", 1, 0.5)], "every record"),
        ({"1": {7: 1.0, "7": 2.0}}, "listed twice"),
        (Path("absent"), "No such file"),
    ],
)
def test_refusals(run, words):
    with pytest.raises(trec_pr.InputError, match=words):
        trec_pr.evaluate(QRELS, run)


def test_an_empty_ranking_scores_zero():
    results = trec_pr.evaluate(QRELS, {"1": {}}, "all_trec", missing="skip")
    assert results.topics == ("1",) and results["map"] == results["11pt_avg"] == 0


def test_a_reordered_dict_keeps_each_documents_score():
    scores = OrderedDict(a=2.5, b=1.5)
    scores.move_to_end("a")
    assert trec_pr.evaluate({"1": {"a": 1}}, {"1": scores}, "AP")["AP"] == 1


def test_topics_may_be_named_like_columns():
    qrels = {topic: {"a": 1} for topic in ("query", "passage", "z")}
    assert trec_pr.evaluate(qrels, qrels, "NumQ")["NumQ"] == 3


def test_an_enum_id_is_its_value():
    Document = Enum("Document", {"first": "a"}, type=str)
    assert trec_pr.evaluate({"1": {"a": 1}}, [("1", Document.first, 1.0)], "AP")["AP"] == 1


@pytest.mark.parametrize("form", [pd.DataFrame, dict])
def test_fractional_ranks(form):
    run = form(
        {"qid": ["1"] * 3, "docno": ["a", "b", "c"], "score": [3, 2, 1], "rank": [2.5, 2.5, 1]}
    )
    assert trec_pr.evaluate({"1": {"c": 1}}, run, "RR", run_format="ranks")["RR"] == 1
