"""How well pages are filed, and how good the keywords are."""
