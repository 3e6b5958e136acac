"""Hadith in users' own files."""
