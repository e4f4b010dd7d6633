from minutebook.storage.queries.rows import Rows
from minutebook.storage.records.pulls import Pull
from minutebook.storage.tables.pulls import PullRow


class Pulls(Rows[Pull], row=PullRow, record=Pull):
    pass
