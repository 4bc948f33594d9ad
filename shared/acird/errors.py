"""Failures that are told to the user as one sentence."""

from acird.messages import Foreign, Message

_CRASHED = Message("an internal error, which the log describes")


class AcirdError(Exception):
    """A failure whose message is written for the user: `InputError("{0} is no date", text)`.

    It takes what a `Message` takes, or a message that is already made.
    """

    def __init__(self, template: str, *values: object) -> None:
        self.message = template if isinstance(template, Message) else Message(template, *values)
        super().__init__(self.message)

    def __str__(self) -> Message:
        # `str(error)` is this very object, so it can still be translated.
        return self.message


class InputError(AcirdError):
    """The input cannot be understood."""


class LimitError(InputError):
    """The input is past a stated limit."""


class UnknownUriError(InputError):
    """A class is named by a URI that none has."""

    def __init__(self, uri: str) -> None:
        super().__init__(Message("no class has the URI {0}; import its vocabulary first", uri))
        self.uri = uri


class NotFoundError(AcirdError):
    """No such class, page, job or model."""


class ConflictError(AcirdError):
    """The request is well formed, but the directory's state forbids it."""


class BackendDownError(AcirdError):
    """A server that ACIRD depends on cannot serve now. Trying again later may work."""

    def __init__(self, backend: str, detail: str = "") -> None:
        if detail:
            super().__init__(Message("{0} is not available: {1}", backend, detail))
        else:
            super().__init__(Message("{0} is not available", backend))
        self.backend = backend


def described(error: Exception) -> Foreign:
    """The kind and the words of an error that nobody foresaw."""
    return Foreign(f"{type(error).__name__}: {error}"[:500])


def crash_cause(error: Exception) -> Message:
    """The cause of a job, or of the reading of a page or file, that crashed.

    Readers see causes, and an exception may hold paths and addresses. So it is kept as a value
    that the template leaves out, and only `with_exception` tells it.
    """
    return Message(_CRASHED, described(error))


def is_crash(cause: str) -> bool:
    return cause == _CRASHED


def with_exception(cause: str) -> str:
    """A job's cause as admins are told it."""
    if isinstance(cause, Message) and is_crash(cause):
        return Message("an internal error: {0}", *cause.values)
    return cause
