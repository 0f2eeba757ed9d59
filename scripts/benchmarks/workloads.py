"""Generates the benchmark's inputs: `workloads.py FOLDER NAME...`. Seeded; existing files stay."""

import gzip
import json
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

BATCH = 50


def newswire_id(number: int) -> str:
    return f"{('LA0', 'FBIS3-', 'FT92', 'FR940')[number % 4]}{number // 400}-{number % 400:04d}"


def long_id(number: int) -> str:
    return f"msmarco_v2.1_doc_{number % 60:02d}_{number:09d}#{number % 9}_{number * 7 % 10**8:08d}"


class Shape(NamedTuple):
    topics: int
    depth: int
    judgments: int  # for each topic
    name: Callable[[int], str] = str
    score: str = ".6f"


DEEP = Shape(6980, 1000, 1)
SHAPES = {
    "small": Shape(50, 1000, 1500, newswire_id),
    "robust": Shape(250, 1000, 1248, newswire_id),
    "deep": DEEP,
    "wide": Shape(100_000, 20, 3),
    "rounded": DEEP._replace(score=".1f"),
    "long-ids": DEEP._replace(name=long_id, score=".17g"),
    "base": Shape(700, 1000, 100),
    "10x-depth": Shape(700, 10_000, 100),
    "10x-topics": Shape(7000, 1000, 100),
    "10x-judgments": Shape(700, 1000, 1000),
    "70m": DEEP._replace(topics=70_000, name=long_id),
}
RESPACED = {
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "padded": lambda text: text.replace(b" Q0 ", b"  Q0   ").replace(b" bench\n", b"  bench \n"),
}


def topics(shape: Shape) -> Iterator[tuple[int, Any, Any]]:
    """Each topic's id, candidate documents and grades; the first candidates are the judged."""
    random = np.random.default_rng(1)
    for topic in random.choice(20 * shape.topics, shape.topics, replace=False).tolist():
        docs = random.choice(8_000_000, shape.judgments + shape.depth + 2, replace=False)
        chances = (0.94, 0.045, 0.015) if shape.judgments > 10 else (0, 0.8, 0.2)
        yield topic, docs, random.choice(3, shape.judgments, p=chances)


def write_qrels(path: Path, shape: Shape) -> None:
    with path.open("w") as file:
        for topic, docs, grades in topics(shape):
            judged = sorted(zip(map(shape.name, docs.tolist()), grades.tolist(), strict=False))
            file.write("".join(f"{topic} 0 {doc} {grade}\n" for doc, grade in judged))


def write_run(path: Path, shape: Shape, seed: int = 0) -> None:
    random = np.random.default_rng(100 + seed)
    with path.open("w") as file:
        for topic, docs, grades in topics(shape):
            scores = random.gamma(9, 1.5, len(docs))
            scores[: len(grades)] += grades * 5.0
            top = (-scores).argsort()[: shape.depth]
            ranking = enumerate(
                zip(map(shape.name, docs[top].tolist()), scores[top].tolist(), strict=True), 1
            )
            file.write(
                "".join(
                    f"{topic} Q0 {doc} {rank} {score:{shape.score}} bench\n"
                    for rank, (doc, score) in ranking
                )
            )


def write_subtopics(path: Path, shape: Shape) -> None:
    random = np.random.default_rng(2)
    with path.open("w") as file:
        for topic, docs, _ in topics(shape):
            for subtopic in range(1, 5):
                for doc in docs[: shape.judgments // 4].tolist():
                    file.write(
                        f"{topic} {subtopic} {shape.name(doc)} {int(random.random() < 0.1)}\n"
                    )


def write_other_form(path: Path, run: Path) -> None:
    import pandas as pd

    columns = {0: "query_id", 2: "doc_id", 4: "score"}
    frame = pd.read_csv(run, sep=" ", header=None, usecols=list(columns), dtype={0: str, 2: str})
    frame = frame.rename(columns=columns)
    if path.name.endswith(".json"):
        by_topic = frame.groupby("query_id", sort=False)
        path.write_text(
            json.dumps({t: dict(zip(f.doc_id, f.score, strict=True)) for t, f in by_topic})
        )
    elif path.name.endswith(".jsonl"):
        frame.to_json(path, orient="records", lines=True)
    else:
        (frame.to_csv if path.name.endswith(".csv") else frame.to_parquet)(path, index=False)


def make(folder: Path, name: str) -> Path:
    path, (stem, _, kind) = folder / name, name.partition(".")
    if path.exists():
        return path
    draft = folder / f"draft-{name}"
    if stem == "batch":
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        for seed in range(BATCH):
            write_run(draft / f"{seed:02d}.run", SHAPES["robust"], seed)
    elif stem in RESPACED:
        draft.write_bytes(RESPACED[stem](make(folder, "deep.run").read_bytes()))
    elif stem == "shuffled":
        lines = make(folder, "deep.run").read_bytes().splitlines(keepends=True)
        order = np.random.default_rng(3).permutation(len(lines)).tolist()
        draft.write_bytes(b"".join(map(lines.__getitem__, order)))
    elif kind == "run.gz":
        draft.write_bytes(gzip.compress(make(folder, f"{stem}.run").read_bytes(), 6))
    elif kind in ("csv", "json", "jsonl", "parquet"):
        write_other_form(draft, make(folder, f"{stem}.run"))
    else:
        writers: dict[str, Any] = {
            "run": write_run,
            "qrels": write_qrels,
            "subtopics": write_subtopics,
        }
        writers[kind](draft, SHAPES[stem])
    return draft.rename(path)


if __name__ == "__main__":
    for wanted in sys.argv[2:]:
        make(Path(sys.argv[1]), wanted)
