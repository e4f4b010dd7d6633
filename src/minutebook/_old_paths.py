"""Released names that live elsewhere now, and the import finder that still serves them from their old paths."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# By released module: the names that the product no longer needs. They are in `bot.retired` or `adapters.retired`.
RETIRED: dict[str, tuple[str, ...]] = {
    "minutebook.bot.persona.framing": ("bearing", "framed", "true_status"),
    "minutebook.bot.rules.status": ("Bearing", "bearing", "claims_the_unknown", "speaks_of_status", "without_claims"),
    "minutebook.bot.rules.topics": ("abbreviates",),
    "minutebook.bot.wording.talk": ("OUTRANKS", "not_in_the_pack", "question_status", "what_holds"),
}
# Two modules gave one name to different things, so one of them has another there.
_KEPT_AS = {("minutebook.bot.persona.framing", "bearing"): "bearing_in"}


def _look_up(module: str, name: str) -> object:
    if name in RETIRED.get(module, ()):
        return getattr(import_module(f"minutebook.{module.split('.')[1]}.retired"), _KEPT_AS.get((module, name), name))
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Loader(SourceFileLoader):
    """Runs the module, if it still exists, and has it look up the names that it has lost."""

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = partial(_look_up, self.name)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in RETIRED:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(name, spec.origin or "")
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
