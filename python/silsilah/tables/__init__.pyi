from .display import format_table as format_table
from .files import read_bytes as read_bytes
from .files import read_text as read_text
from .header import find_column as find_column
from .reading import read_table as read_table
from .writing import csv_chunks as csv_chunks
from .writing import write_table as write_table
