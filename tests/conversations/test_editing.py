"""Changing a draft before it is sent."""

from dataclasses import replace

import pytest

from minutebook.bot.actions.drafts import add_draft
from minutebook.bot.origin import Origin
from minutebook.bot.wording.forms import editing

RECORD = "why: It is calm.\n  Nobody is away.\ninstead of: Mondays (busy; tired)\n  Fridays\npaths: deploy/**, *.yml"


async def drafted(chat, text):
    """A draft with the changes that the text proposes, and those changes."""
    await chat.alice.types(f"/propose {text}")
    chat.replies()

    def add(tx):
        proposal = tx.proposals.where()[-1]
        origin = Origin(tx.channels.get(proposal.channel_id), tx.now)
        person = tx.accounts.get(proposal.proposer_id).person_id
        return add_draft(tx, person, tx.projects.get(proposal.project_id), proposal.changes, origin)

    return chat.store.write_now(add)


async def sent(chat, command):
    await chat.alice.types(f"/{command}")
    chat.replies()
    assert not chat.read(lambda tx: tx.drafts.count())
    return chat.read(lambda tx: tx.proposals.where()[-1].changes)


@pytest.mark.parametrize(
    "text",
    [
        f"Deploy on **Tuesdays**:\n- by noon\n{RECORD}\ntopic: release\nuntil: 5 January 2040\nsource: the retro",
        f"Deploy on Tuesdays.\n{RECORD}\nReview within a day.\ntopic: review",
        "boundary: Salaries",
    ],
)
async def test_a_form_that_is_left_as_it_opened_sends_the_draft_unchanged(chat, text):
    draft = await drafted(chat, text)
    assert await sent(chat, editing(draft).filled({})) == draft.changes


async def test_an_emptied_field_stays_empty(chat):
    draft = await drafted(chat, f"Deploy on Tuesdays.\n{RECORD}")
    await chat.alice.types(f"/redraft {draft.id}")
    assert "why: It is calm." in chat.private(chat.alice)
    [change] = await sent(chat, editing(draft).filled({"why": ""}))
    assert change.after.record == replace(draft.changes[0].after.record, why="")
