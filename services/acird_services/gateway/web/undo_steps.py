"""What takes an action back. Each screen defines the kinds of step that its actions need."""

from abc import abstractmethod
from typing import Any, ClassVar

from pydantic import BaseModel

from acird.runtime.system import System
from acird.storage.catalog.tokens import Role

_KINDS: dict[str, type["Undo"]] = {}


class Undo(BaseModel):
    """One step of undoing. Its fields are stored with the action, for a day."""

    role: ClassVar[Role] = Role.EDITOR

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        _KINDS[cls.__name__] = cls

    def check(self, system: System) -> None:
        """Raise now if `take_back` would refuse. A step that follows another needs this."""

    @abstractmethod
    def take_back(self, system: System, who: str) -> str | None:
        """Undo it whole, or raise and change nothing. It may name the screen to show next."""

    def stored(self) -> dict[str, Any]:
        return {"kind": type(self).__name__, "fields": self.model_dump(mode="json")}

    @staticmethod
    def read(stored: dict[str, Any]) -> "Undo":
        return _KINDS[stored["kind"]].model_validate(stored["fields"])
