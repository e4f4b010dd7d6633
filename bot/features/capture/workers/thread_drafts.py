"""A bare `propose` in a thread: one draft of all that it settled or left open."""

from collections.abc import Sequence

from minutebook.bot import hooks
from minutebook.bot.features.capture.formats.marked import marked
from minutebook.bot.features.capture.pipeline import read_all
from minutebook.bot.features.capture.rules.candidates import Candidate, Sort
from minutebook.bot.formats.documents.passages import Document, Passage
from minutebook.bot.formats.text import one_line
from minutebook.bot.persona.context import Context
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, Record


@hooks.drafts_thread
async def draft_thread(work: Attempt, context: Context) -> Sequence[Change]:
    model, options = work.services.model, work.services.options
    # People's own words only: the bot's answers repeat what is in the pack.
    said = tuple(
        Passage(each.text, each.author, message_id=each.id) for each in context.earlier if each.text and not each.own
    )
    marks = marked(Document("", said))
    try:
        found = await read_all(model, said, marks, options.prompt_tokens)
    except ModelFailed as error:
        # A model that cannot fill in the form may still manage one sentence.
        if error.failure not in (Failure.UNUSABLE, Failure.TOO_LONG):
            raise
        found = marks
    return [
        ItemChange(None, _item(each, options.item_characters))
        for sort in (Sort.DECISION, Sort.QUESTION)
        for each in found
        if each.sort is sort
    ]


def _item(candidate: Candidate, characters: int) -> Item:
    text, why = candidate.text, candidate.why
    if candidate.sort is Sort.DECISION:
        return Item(Kind.DECISION, 0, one_line(text, characters), record=Record(why=why))
    # A question has no record to hold its reason.
    return Item(Kind.QUESTION, 0, one_line(f"{text} ({why.rstrip('.')})" if why else text, characters))
