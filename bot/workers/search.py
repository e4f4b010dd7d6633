"""Answering `search`."""

from functools import partial

from minutebook.bot.actions.posting import say, whisper
from minutebook.bot.formats.text import terms
from minutebook.bot.hooks import handles
from minutebook.bot.origin import Origin
from minutebook.bot.persona.attention import Recalled, named_in, without_names
from minutebook.bot.persona.other_packs import bearing_on
from minutebook.bot.reads import search
from minutebook.bot.reads.audience import scope_for, usable_notes
from minutebook.bot.reads.decisions import find_decisions
from minutebook.bot.reads.facts import branch_at, knowledge_of
from minutebook.bot.reads.projects import person_in, project_id_of
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.facts import facts_about, skills_about
from minutebook.bot.rules.ranking import is_sentence, keywords
from minutebook.bot.rules.topics import closeness, ids_in, matching, text_of
from minutebook.bot.search_jobs import Search
from minutebook.bot.wording import search as wording
from minutebook.bot.wording import talk
from minutebook.bot.wording.facts import in_search
from minutebook.bot.wording.text import paragraphs
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.confirming import recall
from minutebook.bot.workers.other_packs import confirm, found_in_others
from minutebook.bot.workers.recalling import afresh_if_outdated, linker, meaning_of
from minutebook.storage.records.pack import Kind
from minutebook.storage.records.places import Channel
from minutebook.storage.search.index import Scope
from minutebook.storage.tx import Tx

MOST_TALK = 10
_MOST_OTHERS = 5


def _asker(tx: Tx, job: Search) -> tuple[Channel, Person, int | None]:
    channel = tx.channels.get(job.channel_id)
    person = person_in(tx, channel, tx.accounts.get(job.account_id))
    return channel, person, project_id_of(tx, channel, person)


def _reply(tx: Tx, job: Search, reply: Reply) -> None:
    origin = Origin(tx.channels.get(job.channel_id), tx.now, job.thread, job.message, job.token)
    if job.message:
        say(tx, origin, reply)
    else:
        whisper(tx, origin, tx.accounts.get(job.account_id), reply)


@handles(Search, apologise=lambda tx, job: _reply(tx, job, talk.went_wrong()))
@afresh_if_outdated
async def answer_search(work: Attempt, job: Search) -> None:
    here = await work.services.store.read(lambda tx: tx.channels.get(job.channel_id))
    meaning = await meaning_of(work.services, job.text)
    found = await recall(work, here, partial(_find, job=job, meaning=meaning))
    await confirm(work, here, partial(bearing_on, text=job.text))
    await work.finish(_show, job, found, linker(work.services), meaning)


def _find(tx: Tx, job: Search, meaning: search.Meaning | None) -> Recalled:
    channel, _, project_id = _asker(tx, job)
    scope = scope_for(tx, channel, project_id)
    named = named_in(job.text, tx.channels.among(scope.channel_ids)) if "#" in job.text else []
    if named:
        scope = Scope(project_id, tuple(each.id for each in named))
    words = keywords(without_names(job.text, named))
    if named and not words:
        return Recalled(tuple(search.hits_for(tx, search.latest(tx, scope, named[0].id, MOST_TALK))))
    hits = search.find_talk(tx, scope, words, meaning, search.THOROUGH, MOST_TALK, amid=is_sentence(job.text))
    return Recalled(tuple(hits), tuple(words))


def _show(tx: Tx, job: Search, found: Recalled, link: wording.Link, meaning: search.Meaning | None) -> None:
    channel, person, project_id = _asker(tx, job)
    if not search.still_usable(tx, channel, project_id, [hit.message for hit in found.hits]):
        raise search.Outdated
    words, in_pack, in_facts = terms(job.text), "", ""
    if project_id:
        branch = branch_at(tx, person, Origin(channel, tx.now, job.thread, job.message), project_id)
        known = knowledge_of(tx, project_id, branch)
        facts, skills = facts_about(job.text, known.facts), skills_about(job.text, known.skills)
        in_facts = in_search(facts[:_MOST_OTHERS], skills[:_MOST_OTHERS], branch)
        in_pack = paragraphs(_in_pack(tx, project_id, job.text, meaning), found_in_others(tx, channel, job.text))
    notes = [note for note in usable_notes(tx, person, channel) if closeness(words, note.text)]
    notes.sort(key=lambda note: -closeness(words, note.text))
    in_talk = wording.in_talk(found.hits, found.words, link, tx.now)
    _reply(tx, job, wording.found(in_pack, in_facts, wording.in_notes(notes[:_MOST_OTHERS]), in_talk))


def _in_pack(tx: Tx, project_id: int, text: str, meaning: search.Meaning | None) -> str:
    project, words, ids = tx.projects.get(project_id), terms(text), ids_in(text)
    pack = tx.revisions.pack(project)
    found = find_decisions(tx, project, text, meaning, 4 * _MOST_OTHERS, past=True)
    items = [each.item for each in found if not (each.former or each.declined)][:_MOST_OTHERS]
    items += matching(text, (item for item in pack.items if item.kind is not Kind.DECISION), 0.01)[:_MOST_OTHERS]
    waiting = tx.proposals.waiting(project_id)
    proposals = [each for each in waiting if f"P{each.number}" in ids or closeness(words, text_of(each.changes))]
    past = [each for each in found if each.former or each.declined][:_MOST_OTHERS]
    former = [each.former for each in past if each.former]
    declined = [(each.item, each.declined) for each in past if each.declined]
    return paragraphs(
        wording.in_pack(pack, items, proposals[-_MOST_OTHERS:], tx.now.date()), wording.in_the_past(former, declined)
    )
