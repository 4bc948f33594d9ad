"""One file a format, in and out. Reading never fetches anything that a file refers to."""
