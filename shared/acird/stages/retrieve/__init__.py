"""The gateway's reading: search, browse and classify."""
