"""Progress bars on stderr for long work, in terminals and notebooks only."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

DELAY_SECONDS = 0.7
REFRESH_SECONDS = 0.2


@dataclass(eq=False)
class _Task:
    description: str
    total: float | None
    completed: float = 0
    start_time: float = field(default_factory=time.monotonic)

    def advance(self, amount: float = 1) -> None:
        self.completed += amount

    def format_status(self) -> str:
        elapsed = f"{time.monotonic() - self.start_time:.0f} s"
        if self.total:
            return f"{self.description}: {min(self.completed / self.total, 1):.0%}, {elapsed}"
        count = f"{self.completed:,.0f}, " if self.completed else ""
        return f"{self.description}: {count}{elapsed}"


# Tasks nest. The outermost owns the display, which shows the innermost that is old enough.
_active_tasks: list[_Task] = []


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Show `description` while the block runs, and yield `advance(amount=1)` to count to `total`.

    Work shorter than `DELAY_SECONDS` shows nothing and does not import rich. The bar is erased at
    the end.
    """
    task = _Task(description, total)
    if not _is_interactive():
        yield task.advance
        return
    finished = threading.Event()
    renderer = threading.Thread(target=_render_tasks, args=[finished], daemon=True)
    is_outermost = not _active_tasks
    _active_tasks.append(task)
    try:
        if is_outermost:
            renderer.start()
        yield task.advance
    finally:
        _active_tasks.remove(task)
        finished.set()
        if renderer.is_alive():
            renderer.join()


def _is_interactive() -> bool:
    if threading.current_thread() is not threading.main_thread() or sys.stderr is None:
        return False
    return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")


def _render_tasks(finished: threading.Event) -> None:
    if finished.wait(DELAY_SECONDS):
        return
    from rich.console import Console
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    # Redrawing one line after a carriage return needs no widget in a notebook, and never hides
    # the cursor, which a process that is terminated by a signal could not restore.
    console = Console(file=sys.stderr, force_jupyter=False)
    width = max(console.width - 1, 1)
    while True:
        now = time.monotonic()
        for task in [t for t in _active_tasks if now - t.start_time >= DELAY_SECONDS][-1:]:
            row = Table.grid(padding=(0, 1))
            bar = ProgressBar(task.total or None, task.completed, width=width // 4)
            row.add_row(bar, Text(task.format_status(), no_wrap=True, overflow="ellipsis"))
            with console.capture() as capture:
                console.print(row, width=width)
            line = capture.get().rstrip("\n")
            padding = " " * (width - Text.from_ansi(line).cell_len)
            print(f"\r{line}{padding}", end="", file=console.file, flush=True)
        if finished.wait(REFRESH_SECONDS):
            break
    print(f"\r{' ' * width}\r", end="", file=console.file, flush=True)
