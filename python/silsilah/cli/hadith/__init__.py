"""The `silsilah hadith` commands."""
