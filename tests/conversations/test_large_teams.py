"""In a large team review reads only some of the seats, and must count as if it had read them all."""

import random

import pytest

from minutebook.bot.events import ChannelChanged
from minutebook.bot.reads.projects import roster
from minutebook.bot.reads.proposals import roster_for, tally
from minutebook.storage.records.places import Role


def both_counts(tx):
    project = tx.projects.find(slug="team")
    (proposal,) = tx.proposals.waiting(project.id)
    short, whole = roster_for(tx, project, [proposal]), roster(tx, project)
    assert len(short.voters) < len(whole.voters)
    return tally(tx, proposal, short), tally(tx, proposal, whole)


@pytest.mark.parametrize("approvers", ["", "@leads", "@few @Person7"])
async def test_a_short_roster_counts_as_the_whole_one(chat, approvers):
    dice = random.Random(approvers)
    people = [
        chat.person(f"Person{n}", Role.GUEST if n % 5 == 4 else Role.TRUSTED, groups=("few",) if n < 9 else ("leads",))
        for n in range(80)
    ]
    await people[0].joins("general")
    await chat.agree("policy quorum 8" + f"\npolicy approvers {approvers}" * bool(approvers))
    await people[1].types("/propose We deploy on Fridays.")
    card = chat.reply()
    assert ("and others." in card) == ("@few" not in approvers)

    for person in dice.sample(people, 5) + people[1:4]:
        await person.types(dice.choice(["/approve", "/approve", "/reject"]))
        short, whole = chat.read(both_counts)
        assert (short.approvals, short.objections, short.missing) == (whole.approvals, whole.objections, whole.missing)
        assert set(short.awaited) <= set(whole.awaited)
    assert whole.approvals
    chat.replies()


async def test_one_person_joining_or_leaving_reads_no_list(chat):
    _, bob = await chat.channel("leads", chat.alice, chat.bob, private=True)
    await bob.types("/propose We deploy on Fridays.")
    card = chat.reply()
    chat.platform.fail("channel", AssertionError("the whole channel was read"))

    for left in (False, True):
        key, at = chat.platform.stamp()
        await chat.deliver(chat.platform, ChannelChanged(key=key, channel="leads", at=at, account="carol", left=left))
        await chat.tick()
        assert ("Carol" in card) != left
    assert chat.platform.faults["channel"]
