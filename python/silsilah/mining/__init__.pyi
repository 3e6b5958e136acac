from .labels import format_labels as format_labels
from .search import count_for_support as count_for_support
