"""One person's own page. Show it to nobody else."""

from minutebook.bot.reads.projects import visible_projects
from minutebook.bot.reads.waiting import waiting_for
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import home as wording
from minutebook.storage.tx import Tx


def home_of(tx: Tx, person: Person) -> Reply:
    projects = tx.projects.among(visible_projects(tx, person.id))
    packs = [(each, tx.revisions.pack(each)) for each in projects]
    today = person.local(tx.now).date()
    return wording.page(waiting_for(tx, person, home=True), packs, today)
