"""ACIRD's four services, and the command that runs them."""
