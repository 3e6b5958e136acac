"""Results that arulesSequences confirmed: small cases in full, and large files by digest."""

import csv
import hashlib
import json
from pathlib import Path

import pytest

import silsilah as sl
from silsilah.mining.labels import labels

SHARED = Path(__file__).resolve().parents[3] / "shared"


def _cases():
    path = SHARED / "cases" / "mining.json"
    cases = json.loads(path.read_text("utf-8")) if path.exists() else [{"name": "absent"}]
    return [pytest.param(case, id=case["name"]) for case in cases]


def _digests():
    path = SHARED / "data" / "sequences" / "expected.csv"
    if not path.exists():
        return [None]
    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    return [pytest.param(row, id="{file}-{min_count}-{max_gap}".format(**row)) for row in rows]


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize("case", _cases())
def test_small_case(case, from_events, counts):
    db = from_events(case["events"])
    found = sl.mine(db, **case["options"])
    assert counts(found) == case["patterns"]
    assert found.frame["support"].to_list() == [count / len(db) for count in found.frame["count"]]

    if "min_support" in case:
        options = case["options"] | {"min_count": None, "min_support": case["min_support"]}
        assert counts(sl.mine(db, **options)) == case["patterns"]
    if "rules" in case:
        rules = found.rules()
        names = labels(rules["antecedent"]) + " => " + labels(rules["consequent"])
        assert sorted(names) == sorted(case["rules"])
        for name, figures in zip(names, rules["count", "confidence", "lift"].rows(), strict=True):
            assert figures == pytest.approx(case["rules"][name], abs=1e-6)


@pytest.mark.parametrize("row", _digests())
def test_large_file(shared, row):
    db = sl.read_sequences(shared / "data" / "sequences" / row["file"])
    options = {name: int(row[name]) for name in ("min_count", "max_gap") if row[name]}
    alone, found = (sl.mine(db, threads=threads, **options) for threads in (1, 2))
    assert alone.frame.equals(found.frame)

    lines = found.labels() + "\t" + found.frame["count"].cast(str) + "\n"
    assert hashlib.sha256(lines.sort().str.join().item().encode()).hexdigest() == row["sha256"]
    assert len(found.rules()) == int(row["rules"])
