"""The catalog is the truth: classes, pages, filings, jobs and models, on SQLite or PostgreSQL."""
