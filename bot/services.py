"""The ports, as the workers get them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from minutebook.bot.options import Options
from minutebook.bot.ports import Clock, Model, Platform
from minutebook.bot.ports.embedder import Embedder
from minutebook.bot.ports.git_host import Watched
from minutebook.bot.ports.platform import Place, Unavailable
from minutebook.bot.refusals import Refusals
from minutebook.storage.bus import Bus
from minutebook.storage.store import Store


@dataclass(slots=True)
class Services:
    store: Store
    options: Options
    clock: Clock
    repos: Path
    model: Model | None = None
    small_model: Model | None = None
    embedder: Embedder | None = None
    # Those that are signed in, by installation.
    platforms: dict[str, Platform] = field(default_factory=dict)
    # By key: when a post that has not been sent yet was put on record. Only this process can know that.
    begun: dict[str, datetime] = field(default_factory=dict)
    bus: Bus = field(init=False)
    refusals: Refusals = field(default_factory=Refusals)
    # The repositories whose pull requests hear of decisions.
    watched: Sequence[Watched] = ()

    def __post_init__(self) -> None:
        self.bus = Bus(self.store)

    @property
    def listening_model(self) -> Model | None:
        """None if the listener is off. The main model reads talk unasked only if the operator has said so."""
        if self.options.listener is None:
            return self.small_model
        return (self.small_model or self.model) if self.options.listener else None

    @property
    def relay(self) -> Bus:
        """The name that version 0.1.0 gave `bus`."""
        return self.bus

    def platform(self, installation: str) -> Platform:
        if installation not in self.platforms:
            raise Unavailable(f"{installation} is not connected. If that lasts, run `minutebook doctor`.", unsure=False)
        return self.platforms[installation]

    def link(self, installation: str, place: Place, message: str) -> str | None:
        platform = self.platforms.get(installation)
        return platform.permalink(place, message) if platform else None
