"""Where things are kept: the catalog, the indexes and the queues."""
