"""Input files as bytes and text, and the choice of a format."""

import mmap
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from silsilah.errors import InputError, LimitError, ParameterError, StorageError, quote_value
from silsilah.storage.atomic import FilePath

TABLE_FORMATS = {
    "csv": "csv",
    "tsv": "tsv",
    "xlsx": "xlsx",
    "parquet": "parquet",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
}
# These can be read, but not written.
READABLE_FORMATS = TABLE_FORMATS | {"json": "json", "xls": "xlsx", "xlsm": "xlsx", "ods": "xlsx"}
COMPRESSION_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
MAX_DECOMPRESSED_BYTES = 4 * 2**30

_GZIP_SIGNATURE = b"\x1f\x8b\x08"
_CHUNK_BYTES = 2**24
_MIN_MAPPED_BYTES = 2**22


@dataclass(frozen=True)
class InputFile:
    """The decompressed content of a path, standard input or a file object.

    `name` identifies it in messages. `suffix` is its lower-case extension without that of the
    compression, and is empty if it has none. `buffer` is the content, which is a memory map of
    `mapped_path` for a large file, because copying it would cost as much as parsing it.
    """

    name: str
    suffix: str
    buffer: bytes | mmap.mmap
    encoding: str | None = None
    mapped_path: Path | None = None

    @cached_property
    def data(self) -> bytes:
        """The content as bytes."""
        return self.buffer[:]

    def decode(self) -> str:
        """Return the content as text, with LF line ends and no byte order mark."""
        encoding = self.encoding or "utf-8"
        try:
            text = str(self.buffer, encoding)
        except UnicodeError as error:
            offset = getattr(error, "start", 0)
            raise self._create_encoding_error(offset) from None
        if "\0" in text:
            raise self._create_encoding_error(self.data.find(b"\0"))
        text = text.removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def to_utf8(self) -> bytes:
        """Return `decode()` as UTF-8."""
        return self.decode().encode(errors="replace")

    def _create_encoding_error(self, offset: int) -> InputError:
        line = self.data.count(b"\n", 0, offset) + 1
        return InputError(
            f"byte 0x{self.data[offset : offset + 1].hex()} is not valid in "
            f'{self.encoding or "UTF-8"} text. Name the encoding: `encoding="utf-16"` for Excel\'s '
            'Unicode text, `encoding="cp1256"` for Arabic Windows or `encoding="cp1252"` for '
            "Western Windows. If the file is not text, give it the extension of its format.",
            parameter="encoding",
            value=self.encoding,
            location=f"{self.name}, line {line}",
        )


type InputSource = FilePath | IO[bytes] | IO[str] | InputFile


def open_input(source: InputSource, encoding: str | None = None) -> InputFile:
    """Read a path, "-" (standard input) or a file object. A path is literal, never a glob."""
    if isinstance(source, InputFile):
        return source
    check_encoding(encoding)
    name, content = _read_source(source)
    if isinstance(content, str):
        content, encoding = content.encode(errors="replace"), None
    path = Path(name.lower())
    module_name = COMPRESSION_MODULES.get(path.suffix)
    suffix = Path(path.stem).suffix if module_name else path.suffix
    if content[: len(_GZIP_SIGNATURE)] == _GZIP_SIGNATURE:
        module_name = "gzip"
    elif not isinstance(source, str | os.PathLike):
        module_name = None  # An object from `gzip.open` keeps the name of the compressed file.
    if module_name:
        content = _decompress(content[:], module_name, name)
    mapped_path = Path(name).expanduser() if isinstance(content, mmap.mmap) else None
    return InputFile(name, suffix, content, encoding, mapped_path)


def _read_source(source: Any) -> tuple[str, bytes | str | mmap.mmap]:
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not hasattr(source, "read"):
        raise ParameterError(
            f"expected a path or a file object, not {type(source).__name__}.", parameter="path"
        )
    name = os.fsdecode(source) if is_path else getattr(source, "name", None)
    name = "stdin" if name == "-" else name if isinstance(name, str) and name else "input"
    try:
        if not is_path:
            return name, source.read()
        if os.fsdecode(source) == "-":
            return name, getattr(sys.stdin, "buffer", sys.stdin).read() if sys.stdin else b""
        with open(os.path.expanduser(name), "rb") as file:
            if os.fstat(file.fileno()).st_size < _MIN_MAPPED_BYTES:
                return name, file.read()
            return name, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StorageError(f"cannot read {name}: {cause}. Check the path.", value=name) from error


def check_encoding(encoding: str | None) -> None:
    """Refuse a name that is not that of a text encoding."""
    try:
        "a".encode(encoding or "utf-8")
    except LookupError, TypeError, ValueError:
        raise ParameterError(
            f"`encoding` is {quote_value(encoding)}, which is not a text encoding. "
            "Use a name such as utf-8, utf-16, cp1256 or cp1252.",
            parameter="encoding",
            value=encoding,
        ) from None


def _decompress(data: bytes, module_name: str, name: str) -> bytes:
    import io
    import lzma
    import zlib

    output = io.BytesIO()
    try:
        with import_module(module_name).open(io.BytesIO(data)) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                if output.tell() + len(chunk) > MAX_DECOMPRESSED_BYTES:
                    raise LimitError(
                        f"the content exceeds the limit of {MAX_DECOMPRESSED_BYTES:,} bytes for a "
                        "compressed file. Decompress it first.",
                        location=name,
                    )
                output.write(chunk)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"the {module_name} data is truncated or corrupt ({error}). Copy the file again.",
            location=name,
        ) from error
    return output.getvalue()


def choose_format(path: FilePath | InputFile, format: str | None, known: Mapping[str, str]) -> str:
    """Return what `known` maps `format` to or, if that is None, the extension of `path`."""
    name, suffix = (
        (path.name, path.suffix) if isinstance(path, InputFile) else (path, Path(path).suffix)
    )
    key = str(format or suffix).lower().removeprefix(".")
    if key in known:
        return known[key]
    choices = list(dict.fromkeys(known.values()))
    if format:
        raise ParameterError(
            f"`format` is {quote_value(format)}. Use one of: {', '.join(choices)}.",
            parameter="format",
            value=format,
        )
    raise ParameterError(
        f"the extension does not name a format. Use one of: .{', .'.join(choices)}.",
        value=suffix,
        location=str(name),
    )


def read_text(source: InputSource, encoding: str | None = None) -> str:
    """Return the text of a file, which is UTF-8 unless `encoding` names another."""
    return open_input(source, encoding).decode()
