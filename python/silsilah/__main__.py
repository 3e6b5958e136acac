"""`python -m silsilah` is the `silsilah` command."""

from silsilah.cli import program

raise SystemExit(program())
