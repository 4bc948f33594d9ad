"""The class lattice, and what is mined from the pages filed in it."""
