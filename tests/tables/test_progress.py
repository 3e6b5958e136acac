import io
import sys
import threading

from silsilah import progress


class Terminal(io.StringIO):
    def __init__(self, awaited):
        super().__init__()
        self.awaited, self.seen = awaited, threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if self.awaited in text:
            self.seen.set()
        return super().write(text)


def test_a_terminal_sees_the_innermost_task_and_then_a_clean_line(monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal("inner: 25%"))
    with progress.progress("outer"), progress.progress("inner", total=8) as advance:
        advance(2)
        assert terminal.seen.wait(30)
    assert terminal.getvalue().endswith(" \r")


def test_quick_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 60)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal(""))
    with progress.progress("quick") as advance:
        advance()
    assert terminal.getvalue() == ""


def test_a_pipe_costs_no_thread(capsys):
    threads = threading.active_count()
    with progress.progress("piped"):
        assert threading.active_count() == threads
    assert capsys.readouterr().err == ""
