from .chains import evaluate_chains as evaluate_chains
from .grades import evaluate_grades as evaluate_grades
from .grades import get_measurable_books as get_measurable_books
from .narrators import evaluate_narrators as evaluate_narrators
