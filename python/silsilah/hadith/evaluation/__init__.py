"""Accuracy against reference data. Each module has `evaluate(books, languages)`."""
