"""A progress bar that appears, and imports Rich, only if the work goes on."""

from threading import Timer
from typing import Any


class Bar:
    def __init__(self, total: int | None, delay: float) -> None:
        self._total, self._done = total, 0
        self._display: Any = None
        self._timer = Timer(delay, self._appear)
        self._timer.daemon = True
        self._timer.start()

    def _appear(self) -> None:
        from rich import progress
        from rich.console import Console

        columns: list[Any] = [progress.BarColumn(), progress.TimeElapsedColumn()]
        if self._total:
            columns += [progress.MofNCompleteColumn(), "runs"]
        console = Console(stderr=True)
        display = progress.Progress(
            *columns, console=console, transient=True, redirect_stdout=False
        )
        display.add_task("", total=self._total, completed=self._done)
        display.start()
        self._display = display

    def advance(self) -> None:
        self._done += 1
        if self._display:
            self._display.update(self._display.task_ids[0], completed=self._done)

    def stop(self) -> None:
        self._timer.cancel()
        self._timer.join()
        if self._display:
            self._display.stop()
