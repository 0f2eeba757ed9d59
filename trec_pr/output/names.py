"""Runs' names where room is short."""

import os
from collections.abc import Sequence


def without_shared_folder(names: Sequence[str]) -> list[str]:
    shared = os.path.commonprefix(list(names))  # noqa: RUF071 (cut at a separator below)
    cut = max(shared.rfind("/"), shared.rfind(os.sep)) + 1
    return [name[cut:] or name for name in names]
