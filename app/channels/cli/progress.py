"""Progress on standard error: a bar on a terminal, a few plain lines in a log."""

import sys
from types import TracebackType
from typing import TYPE_CHECKING, Self

from app.channels.cli.terminal import harmless, note

if TYPE_CHECKING:
    from rich.progress import Progress


class TerminalProgress:
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._shown: tuple[str, int] | None = None

    def __call__(self, label: str, done: float = 0, total: float | None = None) -> None:
        if sys.stderr.isatty():
            self._draw(harmless(label), done, total)
        elif (step := (label, int(5 * done / total) if total else 0)) != self._shown:
            self._shown = step
            note(f"{label} {done / total:.0%}" if total and done else label)

    def _draw(self, label: str, done: float, total: float | None) -> None:
        self._bar = self._bar or _new_bar()
        self._bar.start()
        if [task.description for task in self._bar.tasks] != [label]:
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(label, total=total)
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def clear(self) -> None:
        """Give the terminal back until there is progress again."""
        if self._bar and self._bar.live.is_started:
            self._bar.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.clear()


def _new_bar() -> "Progress":
    """Most commands never show one, and need not import it."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
