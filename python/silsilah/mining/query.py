"""The options of a search, in a form that applies to any database."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from silsilah import _core
from silsilah.mining.bounds import Bounds
from silsilah.mining.limits import create_limit_error
from silsilah.mining.sequences import Sequences

_FILTERS = ("contains", "starts_with", "ends_with", "exclude")


class Query(NamedTuple):
    """The engine's options, with items as values instead of ids and `bounds` instead of ticks."""

    options: dict[str, Any]
    bounds: Bounds

    @classmethod
    def decode(cls, options: Mapping[str, Any], bounds: Bounds, db: Sequences) -> Self:
        """Convert the options with which the engine searched `db`."""
        values = {name: value for name, value in options.items() if name != "bounds"}
        for name in _FILTERS:
            if (ids := options[name]) is not None:
                values[name] = [db._items[id] for id in ids if id != _core.NO_ITEM]
        return cls(values, bounds)

    def encode(self, db: Sequences) -> dict[str, Any]:
        """Return the engine's options for `db`, or for a database that shares its item ids."""
        options = {**self.options, "bounds": db._ticks(self.bounds)}
        for name in _FILTERS:
            if options[name] is not None:
                options[name] = db._item_ids(options[name], name)
        return options


def run_search(db: _core.Database, options: Mapping[str, Any], threads: int = 0) -> _core.Patterns:
    """Search `db` with encoded `options`."""
    try:
        return db.mine(options, threads, lambda _: None)
    except _core.LimitError as error:
        raise create_limit_error(error, db, options, threads) from None
