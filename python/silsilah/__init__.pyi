from ._core import __version__ as __version__
from .errors import SilsilahError as SilsilahError
from .mining.formats import read_sequences as read_sequences
from .mining.patterns import Patterns as Patterns
from .mining.search import mine as mine
from .mining.sequences import Sequences as Sequences
