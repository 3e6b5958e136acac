"""Builds the shipped tables of the register from the downloads. Nothing imports it at run time."""
