from .experiment import PUBLISHED_CCR as PUBLISHED_CCR
from .experiment import SAMPLING as SAMPLING
from .experiment import Experiment as Experiment
from .experiment import run_experiment as run_experiment
from .model import TableModel as TableModel
from .training import Training as Training
from .training import train as train
