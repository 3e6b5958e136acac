"""The entity linker, which maps the mentions of a chain to people of the register."""
