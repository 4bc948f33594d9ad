"""The miner's work: learn keywords and a classifier, and publish them."""
