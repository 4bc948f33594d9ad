"""Logs are JSON lines on standard error."""

import logging
import sys

import structlog


def configure_logging(level: str) -> None:
    """Other libraries' logs take the same form, from warnings up."""
    stamped: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _name_exception if level != "debug" else structlog.processors.format_exc_info,
    ]
    as_json = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*stamped, as_json],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    handler = logging.StreamHandler()
    strip = structlog.stdlib.ProcessorFormatter.remove_processors_meta
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processors=[strip, as_json], foreign_pre_chain=stamped)
    )
    logging.basicConfig(
        handlers=[handler], level=logging.ERROR if level == "error" else logging.WARNING, force=True
    )
    # These log every failed attempt, which ACIRD reports once itself.
    for name in ("opensearch", "elastic_transport", "urllib3", "sqlalchemy.pool", "psycopg"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def quiet_unless_configured() -> None:
    """Inside another program, report only errors, through that program's own logging."""
    if not structlog.is_configured():
        structlog.configure(
            processors=[_name_exception, structlog.processors.JSONRenderer()],
            wrapper_class=structlog.make_filtering_bound_logger("error"),
            logger_factory=structlog.stdlib.LoggerFactory(),
        )


def _name_exception(
    _: object, __: str, event: structlog.typing.EventDict
) -> structlog.typing.EventDict:
    if details := event.pop("exc_info", None):
        error = details[1] if isinstance(details, tuple) else sys.exception()
        event["error"] = f"{type(error).__name__}: {error}"
    return event
