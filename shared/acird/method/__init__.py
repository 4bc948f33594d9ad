"""The papers' method and its extensions. Nothing here knows a database, a queue or a setting."""
