"""The page index and the class-keyword index: one port, two adapters."""
