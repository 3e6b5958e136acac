"""Fast sequential pattern mining. `silsilah.hadith` applies it to chains of narrators."""

from typing import TYPE_CHECKING

from silsilah._lazy import lazy_exports
from silsilah.errors import SilsilahError

if TYPE_CHECKING:
    from silsilah._core import __version__
    from silsilah.mining.formats import read_sequences
    from silsilah.mining.patterns import Patterns
    from silsilah.mining.search import mine
    from silsilah.mining.sequences import Sequences

__all__ = ["Patterns", "Sequences", "SilsilahError", "__version__", "mine", "read_sequences"]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "Patterns": ".mining.patterns",
        "Sequences": ".mining.sequences",
        "__version__": "._core",
        "mine": ".mining.search",
        "read_sequences": ".mining.formats",
    },
)
