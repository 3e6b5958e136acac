"""A reader for each source format, and for users' files."""
