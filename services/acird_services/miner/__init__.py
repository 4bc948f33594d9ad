"""The miner: learns keywords and the classifier."""
