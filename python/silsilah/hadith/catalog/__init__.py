"""Collections as data, their citations and the concordance of numbers."""
