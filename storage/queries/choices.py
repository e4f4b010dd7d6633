from minutebook.storage.queries.rows import Rows
from minutebook.storage.records.choices import Choice, ChoiceCard, Option, Tick
from minutebook.storage.tables.choices import ChoiceCardRow, ChoiceRow, OptionRow, TickRow


class Choices(Rows[Choice], row=ChoiceRow, record=Choice):
    pass


class ChoiceOptions(Rows[Option], row=OptionRow, record=Option):
    pass


class Ticks(Rows[Tick], row=TickRow, record=Tick):
    pass


class ChoiceCards(Rows[ChoiceCard], row=ChoiceCardRow, record=ChoiceCard):
    pass
