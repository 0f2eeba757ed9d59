"""Recognising a text file's separator, header and columns from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from trec_pr.model.errors import counted, shown
from trec_pr.model.ids import decode
from trec_pr.model.problems import Problem, Problems
from trec_pr.readers import schemas
from trec_pr.readers.numbers import looks_numeric
from trec_pr.readers.schemas import SWAPPED, Schema

SAMPLE_LINES, MOST_TITLE_LINES = 24, 12
SAMPLE_BYTES = 1 << 16  # of each line
BLANKS = None  # the delimiter of a TREC file: any run of white space
DELIMITERS = (BLANKS, ";", ",", "\t", " ")
_CONTENT = re.compile(rb"(?m)^(?![ \t]*\"?#)(?!sep=.\r*$)(?=[ \t,;\"]*[^\s,;\"]).*")

_MAYBE_HEADER = re.compile(rb"(?i)(doc|corpus|passage|p.?id)(?!\d)|^\W*0\W+1\W+2")

Sample = list[tuple[int, bytes]]  # line numbers and lines


class Layout(NamedTuple):
    delimiter: str | None
    width: int
    columns: dict[str, int]
    expected: str  # the fields, for messages
    first_line: int  # where data begins
    open_ended: bool = False  # further fields are ignored, as trec_eval does in a run
    header: Sequence[str] = ()
    # How the last of three unnamed columns is written: it could hold ranks or scores.
    unnamed: Literal["integers", "decimals"] | None = None


def find_layout(block: bytes, offset: int, schema: Schema, problems: Problems) -> Layout | None:
    """None if this block, like the `offset` lines before it, holds nothing but comments."""
    sample: Sample = []
    line, seen = offset + 1, 0
    for match in _CONTENT.finditer(block):
        line += block.count(b"\n", seen, match.start())
        seen = match.start()
        sample.append((line, match[0][:SAMPLE_BYTES].rstrip(b"\r")))
        if len(sample) == SAMPLE_LINES:
            break
    if not sample:
        return None
    layout = _from_header(sample, schema, problems) or _from_data(sample, schema, problems)
    if layout.delimiter not in (BLANKS, "\t"):
        problems.foreign("separator", f"fields separated by {layout.delimiter!r} or quoted")
    return layout


def _split(line: bytes, delimiter: str | None) -> list[str]:
    if delimiter is BLANKS:
        return [decode(field) for field in line.split()]
    text = decode(line).replace("\r", "")
    fields = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    while fields and not fields[-1].strip():
        fields.pop()
    return [field.strip() for field in fields]


def _roles(fields: list[str], schema: Schema) -> list[str] | None:
    """The columns' roles, if these fields could be a line of data."""
    roles = schema.layouts.get(min(len(fields), 6) if schema.is_run else len(fields))
    return list(roles) if roles and looks_numeric(fields[roles.index("value")]) else None


def _is_data(line: bytes, schema: Schema) -> bool:
    return any(_roles(_split(line, delimiter), schema) for delimiter in DELIMITERS)


def _from_header(sample: Sample, schema: Schema, problems: Problems) -> Layout | None:
    """The lines above a header are its title, unless they are rows of the same shape."""
    lines = [line for _, line in sample]
    for at, (number, line) in enumerate(sample[:MOST_TITLE_LINES]):
        for delimiter in ("\t", ";", ",", BLANKS, " ") if _MAYBE_HEADER.search(line) else ():
            names, below = _split(line, delimiter), lines[at + 1 :]
            numbered = not at and _is_pandas_default(names, delimiter, schema)
            if not numbered and (not schemas.names_columns(names) or _roles(names, schema)):
                continue
            if delimiter == "\t" and any(text.count(b"\t") < len(names) - 1 for text in below):
                continue
            data_follows = any(_is_data(text, schema) for text in below[:1])
            if not (numbered or schemas.names_values(names) or data_follows or not below):
                continue  # a title that happens to mention topics and documents
            above = (_split(text, delimiter) for text in lines[:at])
            if any(len(row) >= len(names) and _roles(row, schema) for row in above):
                return None
            layout = _titled(names, numbered, delimiter, sample[at:], schema, problems)
            if at or (delimiter in (BLANKS, "\t") and len(names) > 3):
                message = f"skipped {'a title and ' * bool(at)}the header {shown(line)}"
                problems.add(Problem("notice", "header", message, (number,)))
            else:
                problems.foreign("header", "a header")
            return layout
    if lines[0].split() == [b"0", b"1", b"2", b"3"]:
        message = "read '0 1 2 3' as a judgment; if it is pandas' header, remove it"
        problems.add(Problem("notice", "numbered-header", message, (sample[0][0],)))
    return None


def _is_pandas_default(names: list[str], delimiter: str | None, schema: Schema) -> bool:
    """Is this the header 0,1,2,... of unnamed columns? Between blanks it is a valid line."""
    indexed = names[:1] == [""]
    numbers = names[indexed:]
    return (
        (indexed or delimiter in (",", ";"))
        and len(numbers) in schema.layouts
        and numbers == [str(number) for number in range(len(numbers))]
    )


def _columns(
    names: list[str], by_position: dict[str, int], schema: Schema, problems: Problems, line: int
) -> dict[str, int]:
    """By name. But in TREC's own layout, a value with an unknown name is in its usual place."""
    places = [schemas.find_column(names, one) for one in (schemas.TOPIC_NAMES, schemas.DOC_NAMES)]
    if places != [[by_position.get("topic")], [by_position.get("document")]] or len(names) < 4:
        return schemas.by_name(names, schema, problems, line)
    usual = by_position["value"]
    is_score = schema.is_run and schemas.find_column([names[usual]], schemas.SCORE_NAMES)
    others = [name for at, name in enumerate(names) if at != by_position.get("rank")]
    if is_score or not schemas.names_values(others):
        return by_position
    columns = schemas.by_name(names, schema, problems, line)
    return by_position if columns.get("value") == usual else columns


def _titled(
    names: list[str],
    numbered: bool,
    delimiter: str | None,
    sample: Sample,
    schema: Schema,
    problems: Problems,
) -> Layout:
    number, line = sample[0]
    if delimiter is BLANKS and line[:1].isspace():
        widths = {len(text.split()) for _, text in sample[1:]}
        names = ["", *names] if widths == {len(names) + 1} else names  # a pandas index
    indexed = names[0] == ""
    standard = schema.layouts.get(len(names) - indexed, ())
    by_position = schemas.by_position(["index"] * indexed + list(standard))
    columns = by_position if numbered else _columns(names, by_position, schema, problems, number)
    like_trec = delimiter in (BLANKS, "\t") and columns == by_position and not indexed
    # Quotes in an id are part of it, unless the file was written with quoted fields.
    if like_trec and not any(re.search(rb'(^|\t)"[^"]*"\t"', text) for _, text in sample):
        delimiter = BLANKS  # trec_eval reads such a run, so its spacing rules hold
    return Layout(
        delimiter,
        len(names),
        columns,
        shown(" ".join(name or "(index)" for name in names), 200)[1:-1],
        number + 1,
        open_ended=like_trec and len(names) == 6,
        header=names,
        unnamed=_written(sample[1:], delimiter) if numbered and len(standard) == 3 else None,
    )


def _from_data(sample: Sample, schema: Schema, problems: Problems) -> Layout:
    delimiter, rows = _best_delimiter(sample, schema)
    fitting = list(filter(None, (_roles(fields, schema) for fields in rows)))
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
        unnamed=_written(sample, delimiter) if width == 3 else None,
    )


def _written(sample: Sample, delimiter: str | None) -> Literal["integers", "decimals"]:
    last = ["".join(_split(line, delimiter)[-1:]) for _, line in sample]
    return "integers" if all(text.lstrip("+-").isdigit() for text in last) else "decimals"


def _only_tabs_separate(sample: Sample, schema: Schema) -> bool:
    """Split at blanks, ids with spaces or empty fields would shift into another layout."""
    if not all(b"\t" in line for _, line in sample):
        return False
    by_blanks = {len(line.split()) for _, line in sample}
    if min(by_blanks) >= 6 if schema.is_run else by_blanks == {next(iter(schema.layouts))}:
        return False  # trec_eval reads it
    width, *others = {len(_split(line, "\t")) for _, line in sample}
    return not others and width > 3 and width in schema.layouts and width not in by_blanks


def _best_delimiter(sample: Sample, schema: Schema) -> tuple[str | None, list[list[str]]]:
    """The delimiter under which most lines are data. White space wins a tie."""
    if _only_tabs_separate(sample, schema):
        return "\t", [_split(line, "\t") for _, line in sample]
    best: tuple[tuple[int, int], str | None, list[list[str]]] = ((-1, 0), BLANKS, [])
    for delimiter in DELIMITERS:
        rows = [_split(line, delimiter) for _, line in sample]
        if delimiter is BLANKS and all(field[-1] in ",;" for row in rows for field in row[:-1]):
            fits = (0, 0)  # "1, 0, a, 1"
        else:
            data = sum(_roles(fields, schema) is not None for fields in rows)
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
        if all(len(row) == 4 and _roles(row, schemas.QRELS["qrels"]) for row in rows[-3:]):
            raise problems.fatal(
                f"{found}, as in judgments; {SWAPPED} A four-column run needs a header", line
            )
    elif schema.noun == "judgments" and all(_roles(row, schemas.RUN) for row in rows[-3:]):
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

    def counts_up(column: int) -> bool:
        texts = [row[column] for row in rows]
        starts = (0, 1) if len(rows) > 1 else ()
        return any(texts == [str(start + at) for at in range(len(rows))] for start in starts)

    third = {row[2] for row in rows}
    if third == {"Q0"} or (third == {"0"} and counts_up(0) and len(rows[0]) in (5, 7)):
        raise problems.fatal(
            "the first column looks like a row index; remove it, or save the file with its header",
            line,
        )
    if not schema.is_run and rows[0][1] == "Q0" and counts_up(3):
        raise problems.fatal(f"the fourth column holds ranks, as in a run; {SWAPPED}", line)
    split_scores = [row[5] for row in rows if len(row) == 6 and row[4].lstrip("-").isdigit()]
    if delimiter == "," and len(set(split_scores)) > 1 and all(map(str.isdigit, split_scores)):
        raise problems.fatal(
            "commas seem both to separate fields and to mark decimals; quote the scores or "
            "write them with a point",
            line,
        )
