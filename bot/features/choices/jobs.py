"""What happens to a choice by itself."""

from dataclasses import dataclass
from typing import ClassVar

from minutebook.bot.jobs import ProjectJob


@dataclass(frozen=True)
class CloseChoice(ProjectJob):
    choice_id: int


@dataclass(frozen=True)
class DropChoice(ProjectJob):
    """Some time after its question has gone, its ticks and added options go too."""

    choice_id: int


@dataclass(frozen=True)
class RenewChoices(ProjectJob):
    levels: ClassVar[bool] = True
