"""The classifier of Aldhaln, Zeki and Zeki: a tree on five attributes, and its experiment."""

from typing import TYPE_CHECKING

from silsilah._lazy import lazy_exports

if TYPE_CHECKING:
    from silsilah.hadith.grading.paper.experiment import Experiment, run_experiment
    from silsilah.hadith.grading.paper.model import TableModel
    from silsilah.hadith.grading.paper.training import Training, train

__all__ = ["Experiment", "TableModel", "Training", "run_experiment", "train"]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "Experiment": ".experiment",
        "TableModel": ".model",
        "Training": ".training",
        "run_experiment": ".experiment",
        "train": ".training",
    },
)
