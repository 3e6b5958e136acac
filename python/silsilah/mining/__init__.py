"""Sequences, their file formats, patterns and rules. Knows no hadith."""
