"""Runs' names where room is short."""

import os
from collections.abc import Sequence


def without_shared_folder(names: Sequence[str]) -> list[str]:
    folder = names[0][: max(names[0].rfind("/"), names[0].rfind(os.sep)) + 1]
    while folder and not all(name.startswith(folder) for name in names):
        folder = folder[: max(folder.rfind("/", 0, -1), folder.rfind(os.sep, 0, -1)) + 1]
    return [name.removeprefix(folder) or name for name in names]
