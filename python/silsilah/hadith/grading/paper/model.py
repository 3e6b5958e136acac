"""A tree trained on the paper's attributes, kept as a versioned JSON file."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from silsilah.errors import InputError, quote_value
from silsilah.hadith.grading.paper.table import ATTRIBUTES, CLASSES, normalize_values
from silsilah.learn.drawing import draw_tree
from silsilah.learn.tree import Tree, likeliest
from silsilah.storage.atomic import FilePath, atomic_path
from silsilah.tables import read_text

_FORMAT = "silsilah hadith tree"
_VERSION = 1


@dataclass(frozen=True)
class TableModel:
    """What `train` makes and `hadith.grade(texts, model=...)` uses."""

    tree: Tree

    @property
    def attributes(self) -> tuple[str, ...]:
        """The columns that `predict` reads."""
        return tuple(each.name for each in self.tree.attributes)

    def predict(self, table: pl.DataFrame) -> pl.DataFrame:
        """Return each row's `grade`, the probability of each class, and the `rule` used."""
        if absent := [name for name in self.attributes if name not in table.columns]:
            raise InputError(
                f"The model needs a column {quote_value(absent[0])}. Add it, with nulls if unknown."
            )
        columns = [
            each.encode(normalize_values(table[each.name], "the table").to_numpy())
            for each in self.tree.attributes
        ]
        # However long the table, it has few distinct rows.
        encoded = np.nan_to_num(np.column_stack(columns), nan=-1)
        distinct, inverse = np.unique(encoded, axis=0, return_inverse=True)
        distinct[distinct < 0] = np.nan
        probabilities = self.tree.probabilities(distinct)
        by_class = dict(zip(self.tree.classes, probabilities.T, strict=True))
        return pl.DataFrame(
            [
                pl.Series("grade", self.tree.classes).gather(likeliest(probabilities)),
                *(
                    pl.Series(f"p_{c}", by_class.get(c, np.zeros(len(probabilities))))
                    for c in CLASSES
                ),
                pl.Series("rule", [self.tree.explain(row) for row in distinct], pl.String),
            ]
        )[inverse.ravel()]

    def rules(self) -> pl.DataFrame:
        """Return one rule per leaf: `rule`, `class`, and its training `cases` and `errors`."""
        return self.tree.rules()

    def to_svg(self) -> str:
        """Return the tree as a drawing."""
        return draw_tree(self.tree, CLASSES)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, all or nothing."""
        data = {"format": _FORMAT, "version": _VERSION, "tree": self.tree.to_data()}
        with atomic_path(path) as temporary:
            temporary.write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a file that `save` wrote, in this release or an earlier one."""
        try:
            data = json.loads(read_text(path))
            if data["format"] != _FORMAT:
                raise ValueError("it has another format")
            if data["version"] > _VERSION:
                raise InputError(
                    f"{path} is a model of version {data['version']}, and this release reads "
                    f"up to version {_VERSION}. Upgrade silsilah."
                )
            tree = Tree.from_data(data["tree"])
            nominal = [each.name for each in tree.attributes if each.values is not None]
            if not 0 < len(tree.attributes) == len(set(nominal) & set(ATTRIBUTES)):
                raise ValueError("its attributes are not the paper's")
            if not set(tree.classes) <= set(CLASSES):
                raise ValueError("its classes are not grades")
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            cause = f" ({error})" if isinstance(error, ValueError) else ""
            raise InputError(
                f"{path} is not a model, or is damaged{cause}. "
                "Make one with `silsilah hadith train TABLE`."
            ) from None
        return cls(tree)
