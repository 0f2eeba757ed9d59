"""What the benchmark times. A case is a group, a title, our command, a peer and its command.

Commands run in the shell, in the folder of generated inputs; $DATA is the real collections.
"""

from collections.abc import Iterator
from typing import NamedTuple

# The default measures, as far as ir-measures has them.
OFFICIAL = " ".join(
    [
        "NumQ NumRet NumRel NumRelRet AP Rprec Bpref RR",
        *(f"IPrec@{tenth / 10}" for tenth in range(11)),
        *(f"P@{k}" for k in (5, 10, 15, 20, 30, 100, 200, 500, 1000)),
    ]
)
IMPORTS = "python -c 'import numpy, pyarrow.compute'"
ROBUST03 = "$DATA/robust03/robust03_qrels.txt.gz"
RANX_COMPARE = (
    "import sys, ranx; "
    "ranx.compare(ranx.Qrels.from_file(sys.argv[1], kind='trec'), "
    "[ranx.Run.from_file(path, kind='trec') for path in sys.argv[2:]], "
    "['map', 'ndcg@10', 'precision@10'], stat_test='fisher', n_permutations=10000)"
)
RANX_SCORE = (
    "import sys, ranx; ranx.evaluate(ranx.Qrels.from_file(sys.argv[1], kind='trec'), "
    "ranx.Run.from_file(sys.argv[2], kind='trec'), ['map', 'ndcg@10', 'precision@10'])"
)
FAMILIES = {
    "precision and AP": "P@10 R@100 AP RR IPrec@0.5 SetF",
    "nDCG": "nDCG nDCG@10",
    "incomplete judgments": "Bpref infAP Judged@10",
    "ERR, exponential nDCG": "ERR@20 \"nDCG(dcg='exp-log2')@20\"",
    "C/W/L": "'RBP(rel=1)' 'INST(max_rel=2)' 'NERR10(max_rel=2)' 'BPM(max_rel=2)@10'",
    "Compat": "Compat",
    "Accuracy": "Accuracy",
    "diversity": "alpha_nDCG@20 ERR_IA@20 nNRBP AP_IA",
}


class Case(NamedTuple):
    group: str
    title: str
    ours: str
    peer: str
    theirs: str | None = None  # None: `ours` times both sides itself
    same_output: bool = False


def files(name: str) -> str:
    return f"{name}.qrels {name}.run"


def against_trec_eval(group: str, title: str, arguments: str) -> Case:
    return Case(group, title, f"trec-pr {arguments}", "trec_eval", f"trec_eval {arguments}", True)


def against_ourselves(group: str, title: str, arguments: str, peer: str, base: str) -> Case:
    return Case(group, title, f"trec-pr {arguments}", peer, f"trec-pr {base}")


def in_process(group: str, title: str, peer: str, kind: str, arguments: str) -> Case:
    return Case(group, title, f'python "$HERE/in_process.py" {kind} $REPEATS {arguments}', peer)


def scoring() -> Iterator[Case]:
    for name in ("small", "robust", "deep", "wide"):
        if name != "wide":  # where trec_eval takes minutes
            yield against_trec_eval("scoring", name, files(name))
        theirs = f"ir_measures {files(name)} '{OFFICIAL}'"
        yield Case("scoring", name, f"trec-pr {files(name)}", "ir-measures", theirs)
    yield Case("scoring", "small", f"trec-pr {files('small')}", "imports alone", IMPORTS)
    ours = f"trec-pr -m map -m ndcg@10 -m P@10 {files('robust')}"
    yield Case(
        "scoring",
        "robust, three measures",
        ours,
        "ranx",
        f'python -c "{RANX_SCORE}" {files("robust")}',
    )
    loop = "for run in batch.runs/*; do trec_eval robust.qrels $run; done"
    yield Case("scoring", "batch", "trec-pr robust.qrels batch.runs", "trec_eval loop", loop)
    for name in ("robust", "deep"):
        yield against_trec_eval(
            "scoring", f"{name}, `-q -m all_trec`", f"-q -m all_trec {files(name)}"
        )
    for option in ("--help", "--version"):
        yield Case("scoring", f"`{option}`", f"trec-pr {option}", "bare Python", "python -c pass")


def inputs() -> Iterator[Case]:
    yield against_trec_eval("inputs", "deep, shuffled lines", "deep.qrels shuffled.run")
    yield against_trec_eval("inputs", "deep, scores to one decimal", "deep.qrels rounded.run")
    yield against_trec_eval("inputs", "deep, 40-byte ids, 17 digits", files("long-ids"))
    unpack = "zcat deep.run.gz >unpacked && trec_eval deep.qrels unpacked"
    yield Case(
        "inputs", "deep, gzipped", "trec-pr deep.qrels deep.run.gz", "zcat, trec_eval", unpack, True
    )
    for name in (
        "tabs.run",
        "crlf.run",
        "padded.run",
        "deep.csv",
        "deep.parquet",
        "deep.jsonl",
        "deep.json",
    ):
        title = f"deep, {name.replace('deep.', '').removesuffix('.run')}"
        yield against_ourselves(
            "inputs", title, f"deep.qrels {name}", "the clean file", files("deep")
        )


def python() -> Iterator[Case]:
    for name in ("small", "robust", "wide"):
        yield in_process("python", f"{name}, dicts", "pytrec_eval", "dicts", files(name))
        yield in_process("python", f"{name}, dicts, adapter", "pytrec_eval", "adapter", files(name))
    for name in ("small", "robust", "wide"):
        yield in_process("python", f"{name}, DataFrames", "ir-measures", "frames", files(name))
    yield in_process(
        "python", "robust, DataFrames, provider", "ir-measures", "provider", files("robust")
    )
    yield in_process(
        "python", "one topic, 100 documents", "pytrec_eval", "one-topic", files("small")
    )


def measures() -> Iterator[Case]:
    base = f"-m map {files('robust')}"
    for family, names in FAMILIES.items():
        qrels = "subtopics" if family == "diversity" else "qrels"
        yield in_process(
            "measures",
            f"{family} (small)",
            "ir-measures",
            "frames",
            f"small.{qrels} small.run {names}",
        )
        asked = " ".join(f"-m {name}" for name in names.split())
        yield against_ourselves(
            "measures", family, f"{asked} robust.{qrels} robust.run", "MAP", base
        )
    further = {
        "`all_trec` of 10.0": f"--rules 10 -m all_trec {files('robust')}",
        "assessors": "-R qrels_jg -m qrels_jg robust.subtopics robust.run",
        "preferences": f"-R qrels_prefs -m all_prefs {files('robust')}",
    }
    for family, arguments in further.items():
        yield against_ourselves("measures", family, arguments, "MAP", base)
        if "-R" in arguments:
            yield against_trec_eval("measures", family, arguments)


def commands() -> Iterator[Case]:
    deep = files("deep")
    for command in (
        "curve",
        "curve --kind raw",
        "cutoff",
        "cutoff --by score",
        "curve --kind raw -q",
    ):
        yield against_ourselves(
            "commands", f"deep, `{command}`", f"{command} {deep}", "scoring", deep
        )
    yield against_ourselves(
        "commands", "deep, `check`", "check deep.run --qrels deep.qrels", "scoring", deep
    )
    for form in ("tsv", "csv", "jsonl", "json", "value", "table", "markdown", "latex"):
        title, base = f"deep, `-q -m all_trec`, {form}", f"-q -m all_trec {deep}"
        yield against_ourselves("commands", title, f"--format {form} {base}", "trec format", base)
    robust = files("robust")
    yield against_ourselves(
        "commands", "robust, `curve --plot`", f"curve {robust} --plot curve.png", "scoring", robust
    )
    theirs = f"ir_measures {robust} '{OFFICIAL}'"
    yield Case("commands", "robust, `verify`", f"trec-pr verify {robust}", "ir-measures", theirs)
    batch = "robust.qrels batch.runs"
    yield against_ourselves(
        "commands",
        "batch, `compare`",
        "compare robust.qrels robust.run batch.runs",
        "scoring",
        batch,
    )


def real() -> Iterator[Case]:
    collections = {
        "Robust03": (ROBUST03, "$DATA/robust03/input.*"),
        "TREC-COVID round 5": ("$DATA/covid-r5/qrels*", "$DATA/covid-r5/[!q]*"),
        "DL 2019": ("$DATA/dl19-passage/qrels*", "$DATA/dl19-passage/*.run*"),
    }
    for name, (qrels, runs) in collections.items():
        each = "zcat -f $run >unpacked; trec_eval judged unpacked"
        loop = f"zcat -f {qrels} >judged; for run in {runs}; do {each}; done"
        yield Case(
            "real", f"{name}, all runs", f"trec-pr {qrels} {runs}", "zcat, trec_eval loop", loop
        )
    one = f"-m nDCG@10 {ROBUST03} $DATA/robust03/input.MU03rob01.gz"
    faulty = f"test -f faulty || trec-pr -q -J --ties input {one} >faulty; "
    faulty += f"trec-pr verify --scores faulty {one}; test $? = 3"
    yield Case("real", "Robust03, an explanation", faulty, "scoring", f"trec-pr {one}")
    unpack = "test -d plain || { mkdir plain; cp $DATA/robust03/*.gz plain; gunzip plain/*; }; "
    arguments = "plain/robust03_qrels.txt plain/input.*"
    ours = f"{unpack}trec-pr compare --all-pairs --test randomization {arguments}"
    yield Case(
        "real", "Robust03, `compare`", ours, "ranx", f'python -c "{RANX_COMPARE}" {arguments}'
    )


def growth() -> Iterator[Case]:
    for name in ("10x-depth", "10x-topics", "10x-judgments"):
        yield against_ourselves(
            "growth", name.replace("x-", "× "), files(name), "1×", files("base")
        )
    many = "robust.qrels" + " batch.runs" * 10
    yield against_ourselves("growth", "500 runs", many, "50 runs", "robust.qrels batch.runs")


def huge() -> Iterator[Case]:
    yield against_trec_eval("huge", "70 million lines, 40-byte ids", f"-q {files('70m')}")


CASES = [
    case
    for group in (scoring, inputs, python, measures, commands, real, growth, huge)
    for case in group()
]
