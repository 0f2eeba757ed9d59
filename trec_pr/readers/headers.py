"""Recognising a header, and the layout that it gives."""

import re

from trec_pr.model.errors import shown
from trec_pr.model.problems import Problem, Problems
from trec_pr.readers import schemas
from trec_pr.readers.layout import BLANKS, Layout, Sample, how_written, is_data, roles_of, split
from trec_pr.readers.schemas import Schema

MOST_TITLE_LINES = 12
_MAYBE_HEADER = re.compile(rb"(?i)(doc|corpus|passage|p.?id)(?!\d)|^\W*0\W+1\W+2")


def from_header(sample: Sample, schema: Schema, problems: Problems) -> Layout | None:
    """The lines above a header are its title, unless they are rows of the same shape."""
    lines = [line for _, line in sample]
    for at, (number, line) in enumerate(sample[:MOST_TITLE_LINES]):
        for delimiter in ("\t", ";", ",", BLANKS, " ") if _MAYBE_HEADER.search(line) else ():
            names, below = split(line, delimiter), lines[at + 1 :]
            numbered = not at and _is_pandas_default(names, delimiter, schema)
            if not numbered and (not schemas.names_columns(names) or roles_of(names, schema)):
                continue
            if delimiter == "\t" and any(text.count(b"\t") < len(names) - 1 for text in below):
                continue
            data_follows = any(is_data(text, schema) for text in below[:1])
            if not (numbered or schemas.names_values(names) or data_follows or not below):
                continue  # a title that happens to mention topics and documents
            above = (split(text, delimiter) for text in lines[:at])
            if any(len(row) >= len(names) and roles_of(row, schema) for row in above):
                return None
            layout = _titled(names, numbered, delimiter, sample[at:], schema, problems)
            if at or (delimiter in (BLANKS, "\t") and len(names) > 3):
                message = f"skipped {'a title and ' if at else ''}the header {shown(line)}"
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


def _has_row_labels(names: list[str], delimiter: str | None, sample: Sample) -> bool:
    """Does each row start with a label that the header leaves out, as pandas and R write them?"""
    rows = [split(text, delimiter) for _, text in sample[1:]]
    if {len(row) for row in rows} != {len(names) + 1}:
        return False
    if delimiter is BLANKS and sample[0][1][:1].isspace():
        return True
    quoted = all(re.match(rb'"\d+"', text) for _, text in sample[1:])
    return len({row[0] for row in rows}) == len(rows) and (quoted or rows[0][2] == "Q0")


def _in_trec_layout(names: list[str], places: dict[str, int], rows: list[list[str]]) -> bool:
    """Topic and document stand where TREC has them, and between them is its unused column."""
    found = [schemas.find_column(names, one) for one in (schemas.TOPIC_NAMES, schemas.DOC_NAMES)]
    if found != [[places.get("topic")], [places.get("document")]] or len(names) < 4:
        return False
    second = slice(places["topic"] + 1, places["topic"] + 2)
    return bool(schemas.find_column(names[second], schemas.OTHER_NAMES["group"])) or all(
        row[second] in (["Q0"], ["0"]) for row in rows
    )


def _trec_columns(
    names: list[str], by_position: dict[str, int], schema: Schema, problems: Problems, line: int
) -> dict[str, int]:
    """In TREC's own layout, a value with an unknown name is in its usual place."""
    usual = by_position["value"]
    if schema.is_run and schemas.find_column([names[usual]], schemas.SCORE_NAMES):
        return by_position
    if schemas.names_values([n for at, n in enumerate(names) if at != by_position.get("rank")]):
        columns = schemas.by_name(names, schema, problems, line)
        return by_position if columns.get("value") == usual else columns
    message = f"the column {shown(names[usual])} is taken for the {schema.value}, from its place"
    problems.add(Problem("notice", "value-by-place", message, (line,)))
    return by_position


def _needs_its_tabs(sample: Sample) -> bool:
    """Are the fields of a tab-separated file quoted, or do some hold spaces?"""
    lines = [text for _, text in sample]
    return any(re.search(rb'(^|\t)"[^"]*"\t"', text) for text in lines) or (
        len({text.count(b"\t") for text in lines}) == 1
        and any(len(text.split()) > text.count(b"\t") + 1 for text in lines)
    )


def _titled(
    names: list[str],
    numbered: bool,
    delimiter: str | None,
    sample: Sample,
    schema: Schema,
    problems: Problems,
) -> Layout:
    number = sample[0][0]
    if names[0] and not numbered and _has_row_labels(names, delimiter, sample):
        names = ["", *names]
    indexed = names[0] == ""
    standard = schema.layouts.get(len(names) - indexed, ())
    by_position = schemas.by_position(["index", *standard] if indexed else standard)
    if numbered:
        columns = by_position
    elif _in_trec_layout(names, by_position, [split(text, delimiter) for _, text in sample[1:]]):
        columns = _trec_columns(names, by_position, schema, problems, number)
    else:
        columns = schemas.by_name(names, schema, problems, number)
    like_trec = (
        delimiter in (BLANKS, "\t") and columns == by_position and len(names) > 3 and not indexed
    )
    if like_trec and not _needs_its_tabs(sample):
        delimiter = BLANKS  # trec_eval reads such a run, so its spacing rules hold
    return Layout(
        delimiter,
        len(names),
        columns,
        shown(" ".join(name or "(index)" for name in names), 200)[1:-1],
        number + 1,
        open_ended=like_trec and len(names) == 6,
        header=names,
        unnamed=how_written(sample[1:], delimiter) if numbered and len(standard) == 3 else None,
    )
