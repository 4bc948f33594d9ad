"""Choosing a page's classes: features, scorers, their blend, and the decision to file."""
