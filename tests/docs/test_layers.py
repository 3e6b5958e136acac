import ast
import subprocess
import sys

import pytest

HEAVY = ["babel", "dask", "pandas", "pyarrow", "requests", "rich", "scipy", "sklearn", "starlette"]
# These packages are small, and each of their modules is public.
PUBLIC_MODULES = ("silsilah.storage.", "silsilah.cli.", "silsilah.web.")


def list_imported_modules(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_interfaces_import_only_facades(root):
    """import-linter checks the layers. This checks that cli and web skip no package's facade."""
    source = root / "python"
    inner_modules = {
        ".".join(file.relative_to(source).with_suffix("").parts)
        for file in source.glob("silsilah/*/**/*.py")
    } - {"silsilah.hadith.schema"}
    files = [*source.glob("silsilah/cli/**/*.py"), *source.glob("silsilah/web/**/*.py")]
    violations = [
        f"{file.relative_to(source)}: {module}"
        for file in files
        for module in list_imported_modules(file)
        if module in inner_modules and not module.startswith(PUBLIC_MODULES)
    ]
    assert len(files) > 30
    assert not violations


def test_the_engine_knows_no_python(root):
    assert "pyo3" not in (root / "rust" / "spade" / "Cargo.toml").read_text()


@pytest.mark.parametrize(
    ("code", "excluded"),
    [
        ("import silsilah, silsilah.cli", ["numpy", "polars", *HEAVY]),
        ("import silsilah as sl; sl.mine(sl.Sequences([['A', 'B']]), min_count=1).rules()", HEAVY),
        ("from silsilah import hadith; hadith.rules(hadith.chains(hadith.load('malik')))", HEAVY),
    ],
    ids=["start-up", "mining", "main job"],
)
def test_heavy_libraries_are_imported_only_when_needed(code, excluded):
    script = f"{code}\nimport sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(excluded) & set(modules)
