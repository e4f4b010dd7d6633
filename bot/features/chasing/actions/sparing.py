"""`notify off` and `away` hold for what other features would write, too."""

from minutebook.bot import hooks
from minutebook.bot.features.chasing.reads import recipient
from minutebook.storage.records.places import Account
from minutebook.storage.tx import Tx


@hooks.leaves_alone
def is_muted_or_away(tx: Tx, account: Account) -> bool:
    person = recipient(tx, account)
    return person.muted or person.is_away(tx.now)
