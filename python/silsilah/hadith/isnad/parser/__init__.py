"""Stage 3: the mentions of one text to chain segments, by named rules."""

from silsilah.hadith.isnad.parser.driver import RULE_SETS, parse_segments
from silsilah.hadith.isnad.parser.repairs import find_repetition
from silsilah.hadith.isnad.parser.state import ParserState

__all__ = ["RULE_SETS", "ParserState", "find_repetition", "parse_segments"]
