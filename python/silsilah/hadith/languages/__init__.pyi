from .registry import ARABIC as ARABIC
from .registry import ENGLISH as ENGLISH
from .registry import INDONESIAN as INDONESIAN
from .registry import LANGUAGES as LANGUAGES
from .registry import Language as Language
from .registry import detect_language as detect_language
from .registry import get_language as get_language
