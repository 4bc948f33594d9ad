"""The parser's work: read fetched and supplied pages, file them, and index them."""
