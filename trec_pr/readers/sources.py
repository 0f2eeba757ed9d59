"""One door for every form of input."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Literal

from trec_pr.model.entries import Entries
from trec_pr.model.problems import Problems
from trec_pr.readers import objects
from trec_pr.readers.pieces import Piece, assemble
from trec_pr.readers.schemas import Schema
from trec_pr.readers.streams import is_file, open_chunks, require_text
from trec_pr.readers.text import TextFile

# What the value column holds. Unnamed values written like 3.0 are "decimals", like 3 "integers".
Meaning = Literal["values", "ranks", "integers", "decimals"]

_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*[\[{\]])')


def read_entries(source: Any, schema: Schema, problems: Problems) -> tuple[Entries, Meaning]:
    if is_file(source):
        with open_chunks(source, problems) as chunks:
            pieces, meaning = _file_pieces(chunks, schema, problems)
            return assemble(pieces, schema, problems), meaning
    if (entries := objects.plain_dicts(source, schema, problems)) is not None:
        return entries, "values"
    table = objects.as_table(source, schema, problems)
    return assemble(table.pieces(schema, problems), schema, problems), _meaning(table.roles)


def _meaning(roles: dict[str, int]) -> Meaning:
    return "values" if "value" in roles else "ranks"


def _file_pieces(
    chunks: Iterator[bytes], schema: Schema, problems: Problems
) -> tuple[Iterable[Piece], Meaning]:
    head = next(chunks, b"")
    chunks = chain([head], chunks)
    is_parquet = head.startswith(b"PAR1") and b"\0" in head[:256]
    if not is_parquet and not _JSON.match(head):
        require_text(head, problems)
        text = TextFile(chunks, schema, problems)
        if text.layout and text.layout.unnamed:
            return text.pieces(), text.layout.unnamed
        return text.pieces(), _meaning(text.layout.columns if text.layout else {})

    from trec_pr.readers import structured

    problems.foreign("format", "Parquet" if is_parquet else "JSON")
    if not is_parquet and (first := structured.first_record(head)):
        pieces, roles = structured.read_json_lines(chunks, first, schema, problems)
        return pieces, _meaning(roles)
    read = structured.read_parquet if is_parquet else structured.read_json
    table = read(b"".join(chunks), schema, problems)
    return table.pieces(schema, problems), _meaning(table.roles)
