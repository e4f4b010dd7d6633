"""Reading a pack of any size, its past, and another project's."""

import re
from datetime import date, timedelta

import pytest

from minutebook.adapters.discord import render as discord
from minutebook.adapters.matrix import render as matrix
from minutebook.adapters.slack import layout as slack
from minutebook.bot.ports.platform import Unavailable
from minutebook.bot.wording import pack as wording
from minutebook.bot.wording.text import addressed
from minutebook.storage.records.pack import Item, Kind, Pack, Record
from minutebook.storage.records.places import Role


async def ask(chat, person, text, under=None):
    await person.says(f"@Alex {text}", under=under)
    return chat.reply()


def is_one_message(reply):
    reply = addressed(reply, "/minutebook ")
    return len(discord.parts(reply)) == len(slack.parts(reply)) == 1 and matrix.fits(reply.text)


@pytest.mark.parametrize("text", ["We deploy service {} on Tuesdays.", "@a #b *c* _d_ 😀 {} " * 12, "决定{}" * 90])
@pytest.mark.parametrize("topics", [1, 12, 300])
def test_a_large_pack_and_each_of_its_pages_is_one_message(text, topics):
    def item(number):
        record = Record(topic=f"{number % topics} {text[:30]}", until=date(2027, 1, 1) if number % 7 == 0 else None)
        return Item(Kind.DECISION, number, text.replace("{}", str(number)), record=record)

    pack = Pack("Team", 9, date(2027, 1, 1), text * 5, items=tuple(map(item, range(1, 501))))
    view = wording.View(pack, [], date(2027, 3, 1))
    assert is_one_message(wording.whole_or_summary(view))
    groups = wording.everything(view)
    assert all(is_one_message(wording.page(view, groups, "all", number)) for number in (2, 9))


async def test_a_large_pack_is_summed_up_and_its_pages_hold_everything(chat):
    lines = [
        f"Service {n} is deployed by its own team, on a weekday.\ntopic: {('infra', 'Code review')[n % 2]}"
        for n in range(90)
    ]
    await chat.agree("\n".join(lines))
    await chat.agree("Code freeze.\nuntil: 2 March")
    await chat.wait("3d")
    await chat.bob.says("@Alex propose We use tabs.")
    chat.replies()

    for asked in ("pack", "what have we agreed?"):
        summary = await ask(chat, chat.carol, asked)
        for part in ("91 decisions", "infra (45)", "Code review (45)", "Ended: D91", "not agreed: P3", "D90 Service"):
            assert part in summary
    pages = [await ask(chat, chat.carol, "pack all")]
    while pages[-1].reply.buttons:
        await chat.carol.clicks(pages[-1], "Next page")
        pages.append(chat.reply())
    assert sorted(int(n) for each in pages for n in re.findall(r"\bD(\d+)", each.text)) == list(range(1, 92))
    second = await ask(chat, chat.carol, "pack code review 2")
    assert "page 2 of" in second
    assert "D90 " in second
    assert "D89 " not in second
    waiting = await ask(chat, chat.carol, "pack open")
    assert "We use tabs" in waiting
    assert "Code freeze. (ended" in waiting
    assert "Service" not in waiting
    assert "no page 99" in await ask(chat, chat.carol, "pack all page 99")
    assert not chat.model.requests


async def test_a_small_pack_is_whole_and_by_topic(chat):
    await chat.agree("We use tabs.\nWe use Postgres.\ntopic: infra")
    text = (await ask(chat, chat.bob, "pack")).text
    assert re.search(r"Agreed · infra\W+D2 We use Postgres\W+Agreed · other\W+D1 We use tabs", text)
    await chat.bob.types("/pack light")
    assert "Its topics are infra" in chat.private(chat.bob)


async def test_ordinary_sentences_stay_conversation(chat):
    await chat.agree("We use Postgres.\ntopic: infra")
    for text in (
        "pack light",
        "pack your bags",
        "pack in the morning",
        "pack all the boxes",
        "why not",
        "why 2 in particular?",
        "changes in the API",
        "changes since the launch",
        "pack 3 shirts",
    ):
        assert (await ask(chat, chat.bob, text)).text.startswith("Noted."), text


async def test_why_gives_reasons_wordings_and_successors(chat):
    await chat.agree("We use SQS.\nwhy: it is managed\ninstead of: Redis\nsource: the March offsite")
    await chat.agree("change D1: We use SQS FIFO.")
    await chat.agree("We use Postgres.\nreplaces: D1")
    old, new = await ask(chat, chat.bob, "why D1"), await ask(chat, chat.bob, "why D2")
    for part in ("no longer in the pack", "it is managed", "Redis", "March offsite", "Before, it read: We use SQS."):
        assert part in old
    assert "Replaced by D2 We use Postgres" in old
    assert "Replaced in r3" in old
    assert "It replaced D1 We use SQS FIFO" in new


async def test_why_names_objectors_and_keeps_their_words_on_their_side(chat):
    await chat.alice.says("@Alex propose We deploy on Fridays.")
    await chat.carol.says("@Alex reject P1 nobody is on call")
    await chat.bob.dm.says("reject P1 I dislike Alice")
    await chat.alice.says("@Alex amend P1: We deploy on Tuesdays.")
    await chat.bob.says("@Alex approve P1")
    chat.replies()
    told = await ask(chat, chat.alice, "why D1")
    assert "Carol had objected: nobody is on call" in told
    assert "Bob had objected." in told
    assert "dislike" not in told

    leads, _ = await chat.channel("leads", chat.alice, chat.bob, private=True)
    told = await ask(chat, leads, "why D1")
    assert "another project: Team" in told
    assert "on call" not in told
    assert "#general" not in told


async def test_the_past_is_read_by_the_askers_calendar(chat):
    kim = chat.person("Kim", zone="Pacific/Auckland")
    await kim.joins("general")
    await chat.agree("Code freeze.\nuntil: 2 March")  # Monday, 23:00 for Kim.
    await chat.wait("2h")
    await chat.agree("We use tabs.")
    await chat.wait("3d")
    chat.replies()

    assert "We use tabs" in await ask(chat, chat.bob, "pack as of 1 March")
    then = await ask(chat, kim, "pack as of 1 March")
    assert "Code freeze. (until" in then
    assert "tabs" not in then
    since = await ask(chat, kim, "changes since tuesday")
    assert "We use tabs" in since
    assert "from r1 to r2" in since
    assert "D1 ended on" in since
    assert "Nothing had been agreed" in await ask(chat, kim, "pack as of 1 January")
    assert "has not come yet" in await ask(chat, kim, "pack as of 2030-01-01")
    question = await ask(chat, kim, "changes since 2/3")
    await kim.clicks(question, "Tue 2 Mar 2027")
    assert "from r1 to r2" in chat.reply()


async def test_changes_go_further_back_in_pages(chat):
    for number in range(11):
        await chat.agree(f"Rule {number}.")
    assert "changes since 2027-03-01 page 2" in await ask(chat, chat.bob, "changes since today")
    earlier = await ask(chat, chat.bob, "changes since 2027-03-01 page 2")
    assert "Rule 0." in earlier
    assert "Rule 1." not in earlier


async def test_a_full_pack_is_mentioned_once(chat):
    await chat.restart(pack_warning_items=1)
    await chat.agree("We use tabs.")
    for text, replies in (("We use Postgres.", 2), ("We ship weekly.", 1)):
        await chat.alice.types(f"/propose {text}")
        assert len(chat.replies()) == replies


@pytest.fixture
async def leads(chat):
    await chat.agree("We deploy on Tuesdays.\nwhy: Mondays are busy")
    await chat.bob.says("@Alex propose We deploy with Spinnaker.")
    chat.replies()
    return (await chat.channel("leads", chat.alice, chat.bob, private=True))[0]


READING = ("changes in team", "pack in team", "pack team", "pack all in team", "why D1 in team", "why team/D1")


async def test_a_private_channel_reads_the_teams_pack_and_no_more(chat, leads):
    assert "pack in team" in await ask(chat, leads, "pack")
    for asked in (*READING, "changes since monday in team", "search deploy"):
        told = await ask(chat, leads, asked)
        assert "Tuesdays" in told, asked
        assert "another project: Team" in told, asked
        assert "Spinnaker" not in told, asked
    for asked in ("why P2 in team", "approve P2"):
        await leads.says(f"@Alex {asked}")
        assert "Spinnaker" not in chat.private(leads)
    assert chat.pack.revision == 1


async def test_the_model_is_shown_it_until_a_guest_comes(chat, leads):
    await chat.agree("Salaries are reviewed in May.", leads, chat.bob.at("leads"))
    chat.model.will("The second weekday [team/D1].")
    question = await leads.says("@Alex when do we deploy?")
    answer = chat.reply()
    assert "team/D1 AGREED: We deploy on Tuesdays" in chat.model.prompt
    assert "Spinnaker" not in chat.model.prompt
    assert "another project's pack: Team" in answer
    assert "Salaries" not in answer
    await ask(chat, leads, "and why?", under=question)
    assert "second weekday" in chat.model.prompt

    await chat.person("Hal", Role.GUEST, channel=None).joins("leads")
    await ask(chat, leads, "so when do we deploy?", under=question)
    assert "Tuesdays" not in chat.model.prompt
    assert "second weekday" not in chat.model.prompt
    for asked in READING:
        await leads.says(f"@Alex {asked}")
        assert "Tuesdays" not in chat.private(leads)
    assert "Tuesdays" not in await ask(chat, leads, "search deploy")


async def test_a_guest_who_reads_the_pack_ends_nothing(chat, leads):
    await chat.gus.joins("leads")
    assert "Tuesdays" in await ask(chat, leads, "pack in team")


async def test_a_private_pack_is_read_only_where_everyone_is_known_to_read_it(chat, leads):
    await chat.agree("Salaries are reviewed in May.", leads, chat.bob.at("leads"))
    pair, _ = await chat.channel("pair", chat.alice, chat.bob, private=True)
    assert "Salaries" not in await ask(chat, chat.alice, "pack in leads")
    await chat.carol.types("/pack in leads")
    assert "Salaries" not in chat.private(chat.carol)
    chat.clock.advance(timedelta(hours=2))
    assert "Salaries" in await ask(chat, pair, "pack in leads")

    chat.clock.advance(timedelta(hours=2))
    await ask(chat, pair, "pack")
    chat.platform.fail("channel", Unavailable("down"))
    assert "can't confirm" in await ask(chat, pair, "pack in leads")
    chat.platform.rooms["leads"].members.discard("bob")  # No event says so.
    await ask(chat, pair, "when are salaries reviewed?")
    assert "in May" not in chat.model.prompt


async def test_why_says_each_thing_once_and_keeps_a_reason_with_its_own_decision(chat):
    await chat.agree("We use SQS.\nwhy: it is managed")
    await chat.agree("We use Postgres.\nreplaces: D1\nuntil: 2028-01-05")
    old, new = await ask(chat, chat.bob, "why D1"), await ask(chat, chat.bob, "why D2")
    assert old.text.index("it is managed") < old.text.index("Replaced by D2")
    assert (new.text.count("D1"), new.text.count("5 Jan 2028")) == (1, 1)


async def test_the_digest_says_what_a_decision_replaced_or_answered(chat):
    await chat.agree("We use SQS.")
    await chat.alice.says("@Alex question: Which font?")
    chat.reply()
    await chat.agree("We use Postgres.\nreplaces: D1")
    await chat.agree("answer Q1: We use Inter.")
    digest = await ask(chat, chat.bob, "digest")
    assert "D2 We use Postgres. (in place of D1)" in digest
    assert "D3 We use Inter. (answers Q1)" in digest
