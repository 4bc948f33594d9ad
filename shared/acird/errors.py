"""Failures that are told to the user as one sentence."""


class AcirdError(Exception):
    """A failure whose message is written for the user."""


class InputError(AcirdError):
    """The input cannot be understood."""


class LimitError(InputError):
    """The input is past a stated limit."""


class UnknownUriError(InputError):
    """A class is named by a URI that none has."""

    def __str__(self) -> str:
        return f"no class has the URI {self.args[0]}; import its vocabulary first"


class NotFoundError(AcirdError):
    """No such class, page, job or model."""


class ConflictError(AcirdError):
    """The request is well formed, but the directory's state forbids it."""


class BackendDownError(AcirdError):
    """A server that ACIRD depends on cannot serve now. Trying again later may work."""

    def __init__(self, backend: str, detail: str = "") -> None:
        super().__init__(f"{backend} is not available" + (f": {detail}" if detail else ""))
        self.backend = backend
