"""The errors that input or options can cause, and the warnings that accompany a result."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Self


class ParameterReference(NamedTuple):
    """A parameter that a message names, and the value that it suggests ("" for any value)."""

    name: str
    value: str | None = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value}"


type ParameterFormatter = Callable[[ParameterReference], str]


class _Diagnostic(Exception):
    """A message as `parts`: text and parameter references, which each interface formats itself.

    The source text marks a reference with backticks: `max_gap`, `time=` or `format="lines"`.
    """

    def __init__(self, message: str) -> None:
        self.parts = _split_message(message)
        self.message = self.format_message(str)
        super().__init__(self.message)

    def format_message(self, format_parameter: ParameterFormatter) -> str:
        """Return the message, with each parameter spelled by `format_parameter`."""
        return "".join(
            part if isinstance(part, str) else format_parameter(part) for part in self.parts
        )


def _split_message(message: str) -> tuple[str | ParameterReference, ...]:
    parts: list[str | ParameterReference] = []
    while True:
        text, _, remainder = message.partition("`")
        marked, closing, message_after = remainder.partition("`")
        if not closing:
            return (*parts, message)
        name, equals, value = marked.partition("=")
        reference = ParameterReference(name, value if equals else None)
        parts += [text, reference if name.isidentifier() else f"`{marked}`"]
        message = message_after


class SilsilahError(_Diagnostic):
    """Base of every error that input or options can cause. Names the location, cause and fix.

    `parameter` is the argument to change, `value` the offending value and `location` the file,
    line or cell that holds it. Each is None where it does not apply.
    """

    def __init__(
        self,
        message: str,
        *,
        parameter: str | None = None,
        value: object = None,
        location: str | None = None,
    ) -> None:
        if parameter and "`" not in message and message.startswith(f"{parameter} "):
            message = f"`{parameter}`{message.removeprefix(parameter)}"
        super().__init__(message)
        self.parameter = parameter
        self.value = value
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message

    def with_location(self, location: str) -> Self:
        """Set `location`, for a caller that knows the file or row that the value came from."""
        self.location = location
        return self

    def rename_parameters(self, names: Mapping[str, str]) -> None:
        """Rename parameters, for a caller that exposes them under other names."""
        self.parts = tuple(
            part if isinstance(part, str) else part._replace(name=names.get(part.name, part.name))
            for part in self.parts
        )
        self.parameter = names.get(self.parameter or "", self.parameter)
        self.message = self.format_message(str)


class ParameterError(SilsilahError):
    """An argument or option has an invalid value."""


class InputError(SilsilahError):
    """A file, table or text is malformed or ambiguous."""


class LimitError(SilsilahError):
    """A documented limit on size, work or memory was exceeded."""


class StorageError(SilsilahError):
    """A file could not be read or written."""


class DownloadError(StorageError):
    """A third-party data file is missing and could not be downloaded."""


class SilsilahWarning(_Diagnostic, UserWarning):
    """The result is valid, but the input or options are probably not what was intended."""


def quote_value(value: object, max_length: int = 60) -> str:
    """Quote a user's value for a message: truncated, on one line, with no terminal controls."""
    import json

    text = str(value)
    quoted = json.dumps(text[:max_length] + "…" * (len(text) > max_length), ensure_ascii=False)
    quoted = quoted.replace("`", "\\u0060")  # A backtick would mark a parameter.
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in quoted)
