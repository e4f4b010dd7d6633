from minutebook.storage.queries.rows import Rows
from minutebook.storage.records.remainders import Remainder
from minutebook.storage.tables.remainders import RemainderRow


class Remainders(Rows[Remainder], row=RemainderRow, record=Remainder):
    pass
