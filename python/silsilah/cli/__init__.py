"""The `silsilah` command: choose a command, run it, and turn a failure into one message.

Only the chosen command's module is imported. Each has `add_arguments(parser)` and `run(args)`.
"""

import argparse
import gc
import io
import os
import shlex
import signal
import stat
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

from silsilah.errors import ParameterError, ParameterReference, SilsilahError, SilsilahWarning
from silsilah.storage.atomic import remove_temporary_files

COMMANDS = {
    "": "Fast sequential pattern mining, and its use on hadith chains of narrators.",
    "mine": "find frequent patterns and rules in a file of sequences",
    "hadith": "study chains of narrators, and grade hadith",
    "hadith mine": "find rules between narrators",
    "hadith chains": "read the chains of narrators in books, files or a pasted text",
    "hadith narrator": "look up a narrator",
    "hadith parallels": "find the same report in other places",
    "hadith check": "trace a quote, or a spreadsheet of quotes, to its sources",
    "hadith search": "search the collections by wording",
    "hadith tradition": "study every narration of a tradition, and draw its routes",
    "hadith network": "export the network of narrators as a table, GraphML or GEXF",
    "hadith grade": "predict a hadith's grade, with reasons",
    "hadith fit": "reproduce the fitted parameters that ship in the package",
    "hadith train": "train a grade classifier on a table of attributes",
    "hadith experiment": "repeat the published experiment on classifying hadith",
    "hadith evaluate": "measure the accuracy of chains, narrators and grades",
    "data": "show what is cached, where it is from, and under which terms",
    "serve": "open the explorer in a browser",
}

EXIT_BAD_INPUT = 2
# A shell reports termination by a signal as 128 plus the signal's number.
EXIT_SIGNAL_BASE = 128
EXIT_BROKEN_PIPE = 141

_TERMINATION_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
_GC_THRESHOLD = 100_000
"""Allocations between collections. Imports and parsing create many objects and few cycles."""
_OUTPUT_ARGUMENTS = ("output", "plot", "save_patterns")


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(EXIT_BAD_INPUT, f"error: {message}\nSee `{self.prog} --help`.\n")


def program() -> int:
    """The entry point of the `silsilah` process. Only this function changes process-wide state."""
    for name in _TERMINATION_SIGNALS:
        # An ignored signal stays ignored, as `nohup` requires.
        if (number := getattr(signal, name, None)) and (
            name == "SIGINT" or signal.getsignal(number) != signal.SIG_IGN
        ):
            signal.signal(number, _handle_termination)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # The descriptor is closed, so the output is discarded.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(_GC_THRESHOLD)
    status = main()
    gc.freeze()  # Skips the garbage collection of every live object at exit.
    return status


def _handle_termination(signal_number: int, _frame: object) -> NoReturn:
    """Exit immediately. An exception raised inside Polars can be lost, or become a panic."""
    remove_temporary_files()
    if signal_number == signal.SIGINT:
        with suppress(OSError):
            os.write(2, b"\n" * os.isatty(2) + b"interrupted\n")
    os._exit(EXIT_SIGNAL_BASE + signal_number)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    try:
        status = _run_command(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except MemoryError:
        return _report_error("out of memory. Use less data or stricter limits.")
    except BrokenPipeError:
        _discard_stdout()  # The consumer closed the pipe, as `head` does.
        return EXIT_BROKEN_PIPE
    except OSError as error:
        _discard_stdout()
        location = error.filename or "cannot write the output"
        return _report_error(f"{location}: {error.strerror or error}.")
    return status


def _run_command(arguments: list[str]) -> int:
    name = ""
    while arguments and (subcommand := f"{name} {arguments[0]}".strip()) in COMMANDS:
        name, arguments = subcommand, arguments[1:]
    parser = _ArgumentParser(
        prog=f"silsilah {name}".strip(), description=COMMANDS[name], suggest_on_error=True
    )
    subcommands = [other for other in COMMANDS if other and other.rpartition(" ")[0] == name]
    if subcommands:
        return _describe_group(parser, subcommands, arguments)
    command = import_module(f"{__name__}.{name.replace(' ', '.')}")
    try:
        command.add_arguments(parser)
        args = parser.parse_intermixed_args(arguments)
        _check_outputs(args)
        with warnings.catch_warnings():
            warnings.showwarning = partial(_print_warning, parser)
            return command.run(args) or 0
    except SilsilahError as error:
        message = error.format_message(partial(_format_option, parser))
        return _report_error(f"{error.location}: {message}" if error.location else message)


def _describe_group(
    parser: argparse.ArgumentParser, subcommands: list[str], arguments: list[str]
) -> int:
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for subcommand in subcommands:
        subparsers.add_parser(subcommand.rpartition(" ")[2], help=COMMANDS[subcommand])
    if parser.parse_args(arguments).version:
        from silsilah import __version__

        print(f"silsilah {__version__}")
    else:
        parser.print_help()
    return 0


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse an output file that is also one of the command's inputs."""
    inputs = dict(vars(args))
    outputs = {name: inputs.pop(name, None) for name in _OUTPUT_ARGUMENTS}
    input_ids = {
        _get_file_id(path)
        for value in inputs.values()
        for path in (value if isinstance(value, list) else [value])
    }
    for name, output in outputs.items():
        if (output_id := _get_file_id(output)) and output_id in input_ids:
            raise ParameterError(
                f"{output} is also an input, and would be overwritten. Give `{name}` another name.",
                parameter=name,
                value=output,
            )


def _get_file_id(path: object) -> tuple[int, int] | None:
    """Return the device and inode of a regular file, where "-" is standard input."""
    if isinstance(path, str | os.PathLike):
        with suppress(OSError, ValueError):
            status = os.stat(0 if str(path) == "-" else os.path.expanduser(path))
            return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return None


def _format_option(parser: argparse.ArgumentParser, reference: ParameterReference) -> str:
    """Spell a library parameter as the command's option for it, if there is one."""
    option = "--" + reference.name.replace("_", "-")
    for action in parser._actions:
        if action.option_strings and (
            action.dest == reference.name or option in action.option_strings
        ):
            option = option if option in action.option_strings else action.option_strings[-1]
            if not reference.value or action.nargs == 0:
                return option
            value = reference.value.strip("\"'")
            return f"{option} {shlex.quote(value)}"
    return str(reference)


def _print_warning(parser: argparse.ArgumentParser, warning: Warning | str, *_: object) -> None:
    if isinstance(warning, SilsilahWarning):
        warning = warning.format_message(partial(_format_option, parser))
    print(f"warning: {warning}", file=sys.stderr)


def _report_error(message: str) -> int:
    print(f"error: {message}", file=sys.stderr)
    return EXIT_BAD_INPUT


def _discard_stdout() -> None:
    """Redirect stdout to the null device, so that the flush at exit cannot fail again."""
    if sys.stdout is sys.__stdout__ and sys.stdout is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
