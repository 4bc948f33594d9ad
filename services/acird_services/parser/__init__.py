"""The parser: analyses, files and indexes pages."""
