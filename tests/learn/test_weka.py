"""The tree against Weka's J48, on the example tables of Debian's weka package."""

import csv
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from silsilah.learn import C45Classifier

JAR = Path("/usr/share/java/weka.jar")
EXAMPLES = Path("/usr/share/doc/weka/examples")

pytestmark = pytest.mark.skipif(
    not (JAR.exists() and EXAMPLES.is_dir() and shutil.which("java")),
    reason="needs Debian's weka package, with its example tables",
)

TABLES = {  # name: (table, share of the cells to blank)
    "nominal with gaps": ("breast-cancer", 0),
    "nineteen classes with gaps": ("soybean", 0),
    "two-valued with gaps": ("vote", 0),
    "mixed with gaps": ("labor", 0),
    "mixed": ("credit-g", 0),
    "mixed, a fifth blanked": ("credit-g", 0.2),
    "numeric": ("diabetes", 0),
    "numeric, six classes": ("glass", 0),
    "numeric, a fifth blanked": ("glass", 0.2),
    "numeric, wide": ("ionosphere", 0),
}


def read_arff(path):
    """Whether each column is nominal, and the cells as text."""
    lines = [line.strip() for line in path.read_text(encoding="latin-1").splitlines()]
    lines = [line for line in lines if line and not line.startswith("%")]
    nominal = ["{" in line for line in lines if line.lower().startswith("@attribute")]
    data = [line for line in lines if not line.startswith("@")]
    return nominal, np.array(list(csv.reader(data, quotechar="'", skipinitialspace=True)))


def write_arff(path, nominal, training, cells):
    """Values are declared in sorted order, as the estimator keeps them, so that ties fall alike."""
    lines = ["@relation table"]
    for index, is_nominal in enumerate(nominal):
        values = ",".join(f"'{value}'" for value in sorted(set(training[:, index]) - {"?"}))
        lines.append(f"@attribute a{index} " + (f"{{{values}}}" if is_nominal else "numeric"))
    rows = (",".join(cell if cell == "?" else f"'{cell}'" for cell in row) for row in cells)
    path.write_text("\n".join([*lines, "@data", *rows]) + "\n")


def as_table(nominal, cells):
    return [
        [
            None if cell == "?" else str(cell) if kind else float(cell)
            for kind, cell in zip(nominal, row[:-1], strict=False)
        ]
        for row in cells
    ]


def compare(table, blanked, folder, seed=0):
    """Trains both on two thirds. Returns the share of the rest they agree on, and the widest gap
    between their probabilities."""
    random = np.random.default_rng(seed)
    nominal, cells = read_arff(EXAMPLES / f"{table}.arff")
    cells = random.permutation(cells)
    cells[:, :-1][random.random(cells[:, :-1].shape) < blanked] = "?"
    training, test = np.split(cells, [len(cells) * 2 // 3])
    for index in np.flatnonzero(nominal):
        test[~np.isin(test[:, index], training[:, index]), index] = "?"
    write_arff(folder / "training.arff", nominal, training, training)
    write_arff(folder / "test.arff", nominal, training, test)
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", JAR]
    options = ["-t", "training.arff", "-T", "test.arff", "-p", "0", "-distribution"]
    command = [*java, "weka.classifiers.trees.J48", *options]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    shares = [row.split(",") for row in re.findall(r"^ +\d+ .* (\S+,\S+) *$", output, re.MULTILINE)]
    predicted = [["*" in share for share in row].index(True) for row in shares]
    expected = np.array([[float(share.strip("*")) for share in row] for row in shares])

    tree = C45Classifier().fit(as_table(nominal, training), training[:, -1])
    rows = as_table(nominal, test)
    agreement = np.mean(tree.predict(rows) == tree.classes_[predicted])
    return agreement, np.abs(tree.predict_proba(rows) - expected).max()


@pytest.mark.parametrize(("table", "blanked"), TABLES.values(), ids=TABLES.keys())
def test_predictions_agree_with_j48(table, blanked, tmp_path):
    agreement, widest_gap = compare(table, blanked, tmp_path)
    assert agreement >= 0.99
    assert widest_gap < 0.001  # Weka prints three decimals
