"""Byte for byte."""

import random
import shlex

import pytest
from support import FIXTURES, RUNS_OF, cli, qrels_text, random_case, run_text, table


def without_nan(expected):
    """trec_eval's nan is zero here, which moves the means that it spoils."""
    spoilt = {line.split()[0] for line in expected.splitlines() if b"nan" in line.split()[-1]}
    return lambda text: [line for line in text.splitlines() if line.split()[0] not in spoilt]


@pytest.mark.parametrize(
    "case", table(FIXTURES / "expected/cases.tsv"), ids=lambda c: c["expected"]
)
def test_recorded_output(case, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    expected = (FIXTURES / "expected" / case["expected"]).read_bytes()
    assert cli(*case["arguments"].split()).stdout == expected


@pytest.mark.parametrize("folder", ["nist", "recorded-10"])
def test_reference_suites(folder, data, monkeypatch):
    monkeypatch.chdir(data / folder)
    for case in table("cases.tsv"):
        ours = cli("--rules", case["rules"], *shlex.split(case["arguments"]))
        assert ours.text == (data / folder / case["expected"]).read_text(), case


@pytest.mark.parametrize("qrels", RUNS_OF)
@pytest.mark.parametrize("option", ["", "-c", "-l2", "-M100", "-J"])
def test_real_runs(qrels, option, data, trec_eval):
    runs = sorted(data.glob(RUNS_OF[qrels]))
    assert runs
    for run in runs:
        for measures in ("", "-q -m all_trec"):
            arguments = [*f"{option} {measures}".split(), data / qrels, run]
            expected, ours = trec_eval(*arguments).stdout, cli(*arguments).stdout
            comparable = without_nan(expected)
            assert expected and comparable(ours) == comparable(expected), arguments
            assert option == "-J" or ours == expected


def test_published_scores(data):
    outputs = {}
    for row in table(data / "published.tsv"):
        call = (*row["options"].split(), data / row["qrels"], data / row["run"])
        if call not in outputs:
            outputs[call] = {r["measure"]: r["value"] for r in cli(*call, "--format", "tsv").rows}
        places = len(row["published"].partition(".")[2])
        assert f"{float(outputs[call][row['measure']]):.{places}f}" == row["published"], row


@pytest.mark.parametrize("seed", range(60))
def test_random_input(seed, trec_eval, write, small_blocks):
    rng = random.Random(seed)
    qrels, run = random_case(seed)
    options = rng.sample(["-c", "-J", "-l2", "-l0", "-M7", "-M0", "-N500", "-n"], rng.randint(0, 3))
    if seed % 10 == 0:
        options.append(f"-D0.{next(iter(run))}")
    parameters = [
        *("P.1,3,40", "iprec_at_recall.0,.125,.33,1,1.5", "Rprec_mult.0.05,3", "relstring.25"),
        *("utility.2,-1,-0.5,0.01", "set_F.0.25", "11pt_avg..2,.5,.8", "success.2"),
        *(f"{name}.1=3,2=9,0=1" for name in ("ndcg", "ndcg_rel", "Rndcg", "G")),
    ]
    if seed % 4 == 1:
        parameters = [f"{name}.-1=-1,-2=-3" for name in ("ndcg", "ndcg_rel", "Rndcg", "G")]
    measures = ["all_trec", "yaap", *(parameters if seed % 2 else ())]
    files = write(qrels_text(qrels)), write(run_text(run, shuffled=seed % 3 == 0))
    arguments = ["-q", *options, *(f"-m{name}" for name in measures), *files]
    expected = trec_eval(*arguments)
    comparable = without_nan(expected.stdout)
    assert expected.status == 0
    assert comparable(cli(*arguments).stdout) == comparable(expected.stdout)


def group_judgments(rng, form):
    lines = []
    for topic in "123":
        for group in rng.sample("uvwx", rng.randint(1, 3)):
            # One hidden order for each group keeps its subgroups free of cycles.
            levels = {f"d{n}": rng.choice([0, 0, 0, 1, 1, 2, 3]) for n in range(14)}
            for subgroup in "st"[: rng.randint(1, 2)] if form == "prefs" else [""]:
                for doc in rng.sample(sorted(levels), rng.randint(1, 9)):
                    lines.append(f"{topic} {group} {subgroup} {doc} {levels[doc]}\n")
    rng.shuffle(lines)
    return "".join(lines)


@pytest.mark.parametrize("form", ["qrels_jg", "qrels_prefs", "prefs"])
@pytest.mark.parametrize("seed", range(30))
def test_random_groups_and_preferences(form, seed, trec_eval, write):
    rng = random.Random(seed)
    run = {
        topic: {
            f"d{n}": float(rng.randint(0, 6)) for n in rng.sample(range(18), rng.randint(1, 15))
        }
        for topic in "124"
    }
    options = rng.sample(["-c", "-J", "-l2", "-M6"], rng.randint(0, 2))
    measures = "qrels_jg" if form == "qrels_jg" else "all_prefs"
    files = write(group_judgments(rng, form)), write(run_text(run))
    arguments = ["-q", "-R", form, "-m", measures, *options, *files]
    expected = trec_eval(*arguments)
    assert expected.status == 0
    assert cli(*arguments).text == expected.text


@pytest.mark.parametrize(
    "words",
    [
        "-qc -mmap -M10 Q R",
        "Q R -q -m P.5",
        "--m map --q --M=5 --c Q R",
        "--measure=bpref --level_for_rel 2 --nosummary --query_eval_wanted Q R",
        "--Rel qrels --Res=trec_results --Judged -o --Output x -- Q R",
        "-l 3 -l 1.0 -T trec_results -N 9000 -m utility.1,1,1,1 Q R",
        "-m P -m P.2 -m official Q R",
        "-m ndcg_cut.23.4,3 -m set Q R",
        "-c -q -D 0.103 Q R",
    ],
)
def test_option_syntax(words, trec_eval):
    files = {"Q": FIXTURES / "qrels.txt", "R": FIXTURES / "runs/baseline.run"}
    arguments = [files.get(word, word) for word in words.split()]
    expected = trec_eval(*arguments).stdout
    assert expected and cli(*arguments).stdout == expected


@pytest.mark.parametrize(
    "words",
    [
        *("Q", "-x Q R", "-m nonsense Q R", "-m P. Q R", "-m P.0 Q R", "-m P.5,5 Q R"),
        *("-m P.5, Q R", "-m ndcg.5 Q R", "-R x Q R", "-T x Q R", "Q missing", "-R qrels_jg Q R"),
        *("-m prefs_simp Q R", "-D 0.999 Q R", "--R qrels Q R"),
    ],
)
def test_exit_statuses(words, trec_eval):
    files = {"Q": FIXTURES / "qrels.txt", "R": FIXTURES / "runs/tuned.run"}
    arguments = [files.get(word, word) for word in words.split()]
    cli(*arguments).refused(trec_eval(*arguments).status)


def test_ids_that_are_not_utf8(trec_eval, write):
    qrels = write(b"t\xff 0 a\xe9 1\nt\xc3\xa9 0 b 1\n\xf0\x9f\x98\x80 0 b 1\n\xf1 0 b 1\n")
    topics = (b"t\xff", b"t\xc3\xa9", b"\xf1", b"\xf0\x9f\x98\x80")
    docs = (b"a\xe9", b"a\xff", b"b")
    run = write(b"".join(b"%s Q0 %s 1 1 r\xfe\n" % (t, doc) for t in topics for doc in docs))
    assert cli("-q", qrels, run).stdout == trec_eval("-q", qrels, run).stdout
