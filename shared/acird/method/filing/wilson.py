"""Wilson's score interval for a share."""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from acird.method.arrays import Array

Number = TypeVar("Number", float, "Array")


def wilson_bound(right: Number, total: Number, z: float) -> Number:
    """The bound `z` standard errors from `right / total`: the lower one if `z` is negative."""
    margin = z * (right * (total - right) / total + z**2 / 4) ** 0.5
    bound: Number = (right + z**2 / 2 + margin) / (total + z**2)
    return bound
