from .grader import Assessment as Assessment
from .grader import assess as assess
from .grader import attributes as attributes
from .grader import grade as grade
