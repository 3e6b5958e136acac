"""check_install.py RULES.csv: is the installed package whole, and did the main job find rules?"""

import sys
from pathlib import Path

import polars as pl

import silsilah

source = Path(__file__).resolve().parents[1] / "python" / "silsilah"
installed = Path(silsilah.__file__).resolve().parent
assert installed != source, "silsilah was imported from the checkout"

files = [
    path.relative_to(source)
    for path in source.rglob("*")
    if path.is_file() and path.suffix not in {".pyc", ".so", ".pyd"}
]
missing = [str(path) for path in files if not (installed / path).exists()]
assert not missing, f"the wheel lacks {missing}"

rules = pl.read_csv(sys.argv[1], infer_schema_length=None)
assert rules.height > 10_000, f"only {rules.height} rules"
assert rules["count"].is_sorted(descending=True), "the strongest rules are not first"
assert rules["confidence"].is_between(0, 1, closed="right").all()
assert (rules["lift"] > 0).all()
print(f"silsilah {silsilah.__version__}: {len(files)} files installed, {rules.height:,} rules")
