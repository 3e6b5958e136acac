"""Names in either script, taken apart so that they can be compared."""
