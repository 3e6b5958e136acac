from .corpus import book_links as book_links
from .corpus import load_identified_links as load_identified_links
from .corpus import read_parts as read_parts
from .directory import register as register
from .directory import verdicts as verdicts
from .identifying import identify as identify
from .knowledge_base.chains import teaching as teaching
from .search import find_narrators as find_narrators
