"""The vocabulary of narrator criticism, and the parser of verdicts."""
