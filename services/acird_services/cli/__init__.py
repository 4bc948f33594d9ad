"""The `acird` command. It alone imports the services."""
