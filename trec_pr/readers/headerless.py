"""Recognising a layout from the data alone, and refusing files that only seem to fit one."""

import re
from collections import Counter

from trec_pr.model.errors import counted, shown
from trec_pr.model.problems import Problem, Problems
from trec_pr.readers import schemas
from trec_pr.readers.layout import BLANKS, DELIMITERS, Layout, Sample, how_written, roles_of, split
from trec_pr.readers.schemas import SWAPPED, Schema

_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")


def from_data(sample: Sample, schema: Schema, problems: Problems) -> Layout:
    delimiter, rows = _best_delimiter(sample, schema)
    fitting = list(filter(None, (roles_of(fields, schema) for fields in rows)))
    votes = Counter(map(len, fitting))
    widths = Counter(map(len, rows))
    number = sample[0][0]
    if not fitting or widths.most_common(1)[0][0] not in schema.layouts:
        _refuse_other_kind(rows, number, schema, problems)
    standard = next(iter(schema.layouts))
    width = max(schema.layouts, key=lambda width: (votes[width], widths[width]))
    if schema.is_run and votes[standard]:
        width = standard  # what is shorter is damaged
    roles = schema.layouts[width]
    _refuse_lookalikes(
        [row for row in rows if len(row) >= width], delimiter, number, schema, problems
    )
    if width != standard:
        problems.foreign("columns", f"{width}-column files")
    return Layout(
        delimiter,
        width,
        schemas.by_position(roles),
        schema.spelt(roles),
        number,
        open_ended=width == 6 and delimiter is BLANKS,
        unnamed=how_written(sample, delimiter) if width == 3 else None,
    )


def _only_tabs_separate(sample: Sample, schema: Schema) -> bool:
    """Split at blanks, ids with spaces or empty fields would shift into another layout."""
    if not all(b"\t" in line for _, line in sample):
        return False
    by_blanks = {len(line.split()) for _, line in sample}
    if min(by_blanks) >= 6 if schema.is_run else by_blanks == {next(iter(schema.layouts))}:
        return False  # trec_eval reads it
    width, *others = {len(split(line, "\t")) for _, line in sample}
    return not others and width > 3 and width in schema.layouts and width not in by_blanks


def _best_delimiter(sample: Sample, schema: Schema) -> tuple[str | None, list[list[str]]]:
    """The delimiter under which most lines are data. White space wins a tie."""
    if _only_tabs_separate(sample, schema):
        return "\t", [split(line, "\t") for _, line in sample]
    best: tuple[tuple[int, int], str | None, list[list[str]]] = ((-1, 0), BLANKS, [])
    for delimiter in DELIMITERS:
        rows = [split(line, delimiter) for _, line in sample]
        if delimiter is BLANKS and all(field[-1] in ",;" for row in rows for field in row[:-1]):
            fits = (0, 0)  # "1, 0, a, 1"
        else:
            data = sum(roles_of(fields, schema) is not None for fields in rows)
            fits = (data, 0 if data else sum(len(fields) >= 3 for fields in rows))
        if fits > best[0]:
            best = (fits, delimiter, rows)
        if fits[0] == len(rows):
            break
    return best[1:]


def _refuse_other_kind(
    rows: list[list[str]], line: int, schema: Schema, problems: Problems
) -> None:
    """Name the mistake when the whole sample is another kind of file."""
    found = f"found {counted(len(rows[0]), 'field')} ({shown(' '.join(rows[0]))})"
    if schema.is_run:
        if all(len(row) == 4 and roles_of(row, schemas.QRELS["qrels"]) for row in rows[-3:]):
            raise problems.fatal(
                f"{found}, as in judgments; {SWAPPED} A four-column run needs a header", line
            )
    elif schema.noun == "judgments" and all(roles_of(row, schemas.RUN) for row in rows[-3:]):
        advice = " Three-column judgments need the header 'query_id doc_id relevance'"
        raise problems.fatal(
            f"{found}, as in a run; {SWAPPED}{advice if len(rows[-1]) == 3 else ''}", line
        )


def _refuse_lookalikes(
    rows: list[list[str]], delimiter: str | None, line: int, schema: Schema, problems: Problems
) -> None:
    """Refuse files that fit a layout by accident and would score as nonsense."""
    if not rows or len(rows[0]) < 5 or schema is schemas.QRELS["prefs"]:
        return
    rows = [row for row in rows if len(row) >= 5]

    def counts_up(column: int, among: list[list[str]] = rows) -> bool:
        texts = [row[column] for row in among]
        starts = (0, 1) if len(among) > 1 else ()
        return any(texts == [str(start + at) for at in range(len(among))] for start in starts)

    third = {row[2] for row in rows}
    if third == {"Q0"} or (third == {"0"} and counts_up(0) and len(rows[0]) in (5, 7)):
        raise problems.fatal(
            "the first column looks like a row index; remove it, or save the file with its header",
            line,
        )
    if not schema.is_run and rows[0][1] == "Q0" and counts_up(3):
        raise problems.fatal(f"the fourth column holds ranks, as in a run; {SWAPPED}", line)
    if schema.is_run and all(row[4].isdigit() for row in rows):
        fractional = any(_FRACTION.fullmatch(row[3]) for row in rows)
        message = "the score seems to be in the fourth column, where the rank is expected"
        topic = [row for row in rows if row[0] == rows[0][0]]
        if len(rows[0]) == 5 and (fractional or counts_up(4, topic) > counts_up(3, topic)):
            raise problems.fatal(f"{message}; give the file a header that names its columns", line)
        if fractional:
            message += "; the fifth is used, as in trec_eval"
            problems.add(Problem("notice", "score-in-rank-column", message, (line,)))
    split_scores = [row[5] for row in rows if len(row) == 6 and row[4].lstrip("-").isdigit()]
    if delimiter == "," and len(set(split_scores)) > 1 and all(map(str.isdigit, split_scores)):
        raise problems.fatal(
            "commas seem both to separate fields and to mark decimals; quote the scores or "
            "write them with a point",
            line,
        )
