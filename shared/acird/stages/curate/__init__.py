"""Editors' work: advice, review, and edits of pages, classes and keywords."""
