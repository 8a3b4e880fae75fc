"""What your customers praise and complain about, in any domain, without labelling anything."""

from importlib import import_module
from typing import TYPE_CHECKING

from sentiport.errors import SentiportError
from sentiport.schema import Mention, Prediction
from sentiport.version import __version__

if TYPE_CHECKING:
    from sentiport.analysis import analyze, report
    from sentiport.auditing import audit
    from sentiport.evaluation import evaluate
    from sentiport.explanation import Explanation, explain
    from sentiport.run import Run
    from sentiport.runtime.model import Model, load
    from sentiport.server import serve
    from sentiport.training.verbs import adapt, train

__all__ = [
    "Explanation",
    "Mention",
    "Model",
    "Prediction",
    "Run",
    "SentiportError",
    "__version__",
    "adapt",
    "analyze",
    "audit",
    "evaluate",
    "explain",
    "load",
    "report",
    "serve",
    "train",
]

# Imported on first use, so that `sentiport --help` waits for no heavy library.
_HOMES = {
    "analysis": ("analyze", "report"),
    "run": ("Run",),
    "auditing": ("audit",),
    "evaluation": ("evaluate",),
    "explanation": ("Explanation", "explain"),
    "runtime.model": ("Model", "load"),
    "server": ("serve",),
    "training.verbs": ("adapt", "train"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"sentiport.{home}"), name)
        raise AttributeError(f"module 'sentiport' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
