from .links import append_compilers as append_compilers
from .results import ParsedTexts as ParsedTexts
from .results import chains as chains
from .results import load_parsed_book as load_parsed_book
from .results import parse_texts as parse_texts
from .results import split as split
from .results import without_chain as without_chain
from .texts import prepare_texts as prepare_texts
