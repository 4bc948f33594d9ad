"""Two-phase search: first classes, then pages. Ranking is done here, so all engines rank alike."""
