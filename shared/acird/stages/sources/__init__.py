"""Standing sources, which keep the directory current by themselves."""
