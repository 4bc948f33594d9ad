"""Every file here adds its `SCORERS` to the blend."""

from importlib import import_module
from pkgutil import iter_modules

from acird.method.filing.scorer import Scorer, SvmScorer


def all_scorers() -> list[Scorer | SvmScorer]:
    modules = (import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__))
    return [scorer for module in modules for scorer in module.SCORERS]
