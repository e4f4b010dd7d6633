from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import bindparam

from minutebook.storage.queries.rows import Rows
from minutebook.storage.records.notices import Notice, Occasion
from minutebook.storage.tables.notices import NoticeRow


class Notices(Rows[Notice], row=NoticeRow, record=Notice):
    def unsent(self) -> list[Notice]:
        return [each for each in self.where(key=None) if each.occasion is not Occasion.NAMED]

    def sent_since(self, account_ids: Iterable[int], since: datetime) -> list[Notice]:
        return self.fetch(_SENT_SINCE, {"accounts": list(account_ids), "since": since})


_n = Notices.table.c
_SENT_SINCE = (
    Notices.selection()
    .where(_n.account_id.in_(bindparam("accounts", expanding=True)), _n.at > bindparam("since"), _n.key.is_not(None))
    .order_by(_n.at, _n.id)
)
