"""Logs are JSON lines on standard error."""

import logging

log = logging.getLogger("acird")


def configure_logging(level: str) -> None:
    """Other libraries log from warnings up. Only `debug` shows tracebacks."""
    from pythonjsonlogger.json import JsonFormatter

    handler = logging.StreamHandler()
    names = {"levelname": "level", "message": "event"}
    handler.setFormatter(
        JsonFormatter("{levelname}{message}", style="{", rename_fields=names, timestamp=True)
    )
    if level != "debug":
        handler.addFilter(_name_exception)
    logging.basicConfig(
        handlers=[handler], level="ERROR" if level == "error" else "WARNING", force=True
    )
    logging.captureWarnings(True)
    log.setLevel(level.upper())
    # These log every failed attempt, which ACIRD reports once itself.
    for name in ("opensearch", "elastic_transport", "urllib3", "sqlalchemy.pool", "psycopg"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def _name_exception(record: logging.LogRecord) -> bool:
    if record.exc_info:
        record.error = repr(record.exc_info[1])
        record.exc_info = record.exc_text = None
    return True
