"""Fitting the linker from reference chains and from its own confident answers."""
