"""One file for each group of commands. `cli.registry` lists them."""
