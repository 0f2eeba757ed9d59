"""Columns of ids. An id is bytes; as a Python string it is UTF-8 with surrogate escapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from trec_pr.model import arrays
from trec_pr.model.arrays import Array, Bools, Ints, call, kernels, to_arrow, to_numpy
from trec_pr.model.lazy import lazy
from trec_pr.model.segments import Segments


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


class Ids:
    """Byte strings in Arrow arrays, which stay in their chunks until one piece is needed."""

    def __init__(self, *chunks: Any) -> None:
        self.chunks = chunks

    @classmethod
    def of_bytes(cls, raw: Sequence[bytes]) -> "Ids":
        return cls(_joined(raw, b"".join(raw)))

    @classmethod
    def concatenate(cls, columns: Sequence["Ids"]) -> "Ids":
        return Ids(*(chunk for column in columns for chunk in column.pieces()))

    def pieces(self) -> Sequence[Any]:
        return self.chunks

    @lazy
    def _spans(self) -> Segments:
        return Segments(np.array([len(chunk) for chunk in self.chunks], np.int64))

    def __len__(self) -> int:
        return self._spans.size

    @lazy
    def array(self) -> Any:
        """All ids as one large_binary array."""
        if len(self.chunks) == 1:
            return self.chunks[0]
        return pa.concat_arrays(self.chunks) if self.chunks else _joined([], b"")

    def slice(self, rows: slice) -> "Ids":
        if rows.start == rows.stop:
            return Ids()
        first, last = self._spans.owner_of(np.array([rows.start, rows.stop - 1])).tolist()
        chunks = list(self.chunks[first : last + 1])
        chunks[-1] = chunks[-1][: rows.stop - int(self._spans.starts[last])]
        chunks[0] = chunks[0][rows.start - int(self._spans.starts[first]) :]
        return Ids(*chunks)

    def take(self, rows: Ints) -> "Ids":
        return Ids(call("array_take", self.array, to_arrow(rows)))

    def __getitem__(self, row: int) -> str:
        return self.slice(slice(row, row + 1)).tolist()[0]

    def tolist(self) -> list[str]:
        return [raw.decode("utf-8", "surrogateescape") for raw in self.array.to_pylist()]

    def lengths(self) -> Ints:
        return to_numpy(call("binary_length", self.array))

    def equals(self, other: "Ids") -> Bools:
        return to_numpy(call("equal", self.array, other.array))

    def matches(self, pattern: str) -> Bools:
        options = kernels.MatchSubstringOptions(pattern)
        return to_numpy(call("match_substring_regex", self.array, options=options))

    def distinct(self) -> tuple["Ids", Ints]:
        """The different ids in order of first appearance, and each row's place among them."""
        encoded = call("dictionary_encode", self.array)
        return Ids(encoded.dictionary), to_numpy(encoded.indices)

    def order(self, *, within: Sequence[Array] = (), descending: bool = False) -> Ints:
        """The stable order by each of `within`, ascending, then by the ids' bytes."""
        columns = [*map(to_arrow, within), self.array]
        names = [str(number) for number in range(len(columns))]
        keys = [(name, "ascending") for name in names[:-1]]
        keys.append((names[-1], "descending" if descending else "ascending"))
        batch = pa.RecordBatch.from_arrays(columns, names=names)
        return to_numpy(call("sort_indices", batch, options=kernels.SortOptions(keys))).view("i8")


class TextIds(Ids):
    """Ids that are Python strings already. Only those that are needed become bytes."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts

    def pieces(self) -> Sequence[Any]:
        return [self.array]

    def __len__(self) -> int:
        return len(self.texts)

    @lazy
    def array(self) -> Any:
        whole = "".join(self.texts)
        if whole.isascii():
            return _joined(self.texts, whole.encode())
        return Ids.of_bytes([encode(text) for text in self.texts]).array

    def slice(self, rows: slice) -> Ids:
        return TextIds(self.texts[rows])

    def take(self, rows: Ints) -> Ids:
        if "array" in self.__dict__:
            return super().take(rows)
        return TextIds(list(map(self.texts.__getitem__, rows.tolist())))

    def tolist(self) -> list[str]:
        return self.texts


def _joined(parts: Sequence[str | bytes], whole: bytes) -> Any:
    return arrays.binary(Segments(np.fromiter(map(len, parts), np.int64, len(parts))).starts, whole)
