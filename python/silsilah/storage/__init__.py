"""Atomic writes, downloads and the artifact cache."""
