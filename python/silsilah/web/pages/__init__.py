"""A module for each page: read the request, call the library, fill a template."""
