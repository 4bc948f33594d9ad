"""How workers hear of jobs, and how they share hosts: one port, two adapters."""
