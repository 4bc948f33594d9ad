"""HTML to weighted spans, and spans to terms."""
