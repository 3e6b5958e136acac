"""Event logs in XES (IEEE 1849): a trace is a sequence, whose keys have the prefix `case:`."""

from dataclasses import replace
from xml.parsers import expat

import polars as pl

from silsilah import tables
from silsilah.errors import InputError
from silsilah.mining.columns import Columns, TableOptions, convert_table
from silsilah.tables import InputFile

_NAME_KEY, _TIME_KEY = "concept:name", "time:timestamp"
_TRACE_PREFIX = "case:"
_TRACE_DEPTH, _EVENT_DEPTH = 2, 3


class _LogParser:
    """Collects the values of `keys` for each event, and one row for each trace without events."""

    def __init__(self, keys: list[str]) -> None:
        self.columns: dict[str, list[str | None]] = {key: [] for key in keys}
        self.available_keys: dict[str, None] = {}
        self.lines: list[int] = []
        self.trace_indices: list[int] = []
        self.has_events = False
        self._tags: list[str] = []
        self._trace: dict[str, str | None] = {}
        self._events: list[tuple[int, dict[str, str | None]]] = []
        self._trace_count = 0
        self._parser = expat.ParserCreate()

    def parse(self, content: bytes | str) -> None:
        self._parser.StartElementHandler = self._start_element
        self._parser.EndElementHandler = self._end_element
        self._parser.EntityDeclHandler = self._reject_entity
        self._parser.Parse(content, True)

    def _reject_entity(self, *_: object) -> None:
        raise expat.ExpatError("entity declarations are not supported")

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        tags = self._tags
        tags.append(tag := name.rpartition(":")[2])
        depth = len(tags)
        if depth == 1 and tag != "log":
            raise expat.ExpatError(f"the root element is <{tag}>, not <log>")
        if depth == _TRACE_DEPTH and tag == "event":
            raise expat.ExpatError(f"line {self._parser.CurrentLineNumber}: event outside a trace")
        if depth < _EVENT_DEPTH or tags[1] != "trace":
            return
        if depth == _EVENT_DEPTH:
            if tag == "event":
                self._events.append((self._parser.CurrentLineNumber, {}))
            else:
                self._trace[_TRACE_PREFIX + attributes.get("key", "")] = attributes.get("value")
        elif depth == _EVENT_DEPTH + 1 and tags[2] == "event":  # Deeper ones are meta-attributes.
            self._events[-1][1][attributes.get("key", "")] = attributes.get("value")

    def _end_element(self, _name: str) -> None:
        if self._tags.pop() != "trace" or len(self._tags) != 1:
            return
        self.has_events |= bool(self._events)
        for line, event in self._events or [(self._parser.CurrentLineNumber, {})]:
            event |= self._trace
            self.available_keys |= dict.fromkeys(event)
            for key, column in self.columns.items():
                column.append(event.get(key))
            self.lines.append(line)
            self.trace_indices.append(self._trace_count)
        self._trace, self._events = {}, []
        self._trace_count += 1


def read_xes(file: InputFile, options: TableOptions) -> Columns:
    """Read a log. By default the id and the item are `concept:name`, and the time is the timestamp.

    Traces are numbered from 0 if their names are missing or repeat. Without timestamps, events
    are in the order of the file.
    """
    defaults = {"sequence": _TRACE_PREFIX + _NAME_KEY, "time": _TIME_KEY, "item": _NAME_KEY}
    defaults = {role: key for role, key in defaults.items() if getattr(options, role) == role}
    options = replace(options, **defaults)  # type: ignore[arg-type]
    keys = [key for names in options.get_names().values() for key in names]
    parser = _parse_log(file, keys)
    # A key in another letter case, or a trace's key without its prefix, needs a second pass.
    spellings = {
        key: tables.find_column(parser.available_keys, key)
        or tables.find_column(parser.available_keys, _TRACE_PREFIX + key)
        for key in keys
        if key not in parser.available_keys and key not in defaults.values()
    }
    if any(spellings.values()):
        parser = _parse_log(file, [spellings.get(key) or key for key in keys])
    columns = {
        key: pl.Series(parser.columns[spellings.get(key) or key], dtype=pl.String)
        for key in keys
        if spellings.get(key, key) is not None
    }
    trace_indices = pl.Series(parser.trace_indices, dtype=pl.Int64)
    if "sequence" in defaults:
        names = columns[defaults["sequence"]].str.strip_chars().replace("", None)
        if names.has_nulls() or names.n_unique() < trace_indices.n_unique():
            columns[defaults["sequence"]] = trace_indices
    if "time" in defaults and _TIME_KEY not in parser.available_keys:
        options = replace(options, time=None)
    if "item" in defaults and parser.has_events and _NAME_KEY not in parser.available_keys:
        del columns[_NAME_KEY]  # The error for a missing column lists the log's keys.
    table = pl.DataFrame(columns)
    table = table.with_columns(
        pl.lit(None).alias(key) for key in parser.available_keys if key not in columns
    )
    return convert_table(table, options, lambda row: f"{file.name}, line {parser.lines[row]}")


def _parse_log(file: InputFile, keys: list[str]) -> _LogParser:
    parser = _LogParser(keys)
    try:
        parser.parse(file.decode() if file.encoding else file.data)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(
            f"this is not a valid XES log ({error}). Export it again.", location=file.name
        ) from error
    return parser
