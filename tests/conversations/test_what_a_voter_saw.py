"""A vote counts only for a text whose card was up when it was cast, and one that does not count gets a reply."""

from datetime import timedelta

import pytest

from minutebook.bot import events
from minutebook.bot.ports.platform import Unavailable
from tests.backup.test_restore import back_up, move_house, restore


@pytest.fixture
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("backups") / "team.tar.gz"


def agreed(chat):
    return [item.text for item in chat.pack.items]


async def card_for(chat, text, policy=None):
    if policy:
        await chat.agree(f"policy {policy}")
    await chat.bob.types(f"/propose {text}")
    return chat.reply()


async def slash(chat, person, text, at):
    event = events.Command(key=f"{text}{at}", channel="general", at=at, sender=person.id, text=text, token="t")
    await chat.deliver(chat.platform, event)


WAYS = {
    "button": lambda person, card: person.clicks(card, "Approve"),
    "reaction": lambda person, card: person.reacts(card),
    "typed under it": lambda person, card: person.says("@Alex approve", under=card),
    "typed with its number": lambda person, card: person.says("@Alex approve P1", under=card),
    "reply": lambda person, card: person.says("@Alex approve", reply_to=card),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("database_lost", [False, True])
async def test_a_card_that_a_restore_lost_approves_nothing(
    chat, file, tmp_path_factory, new_database_url, way, database_lost
):
    await back_up(chat, file)
    kettle = await card_for(chat, "Buy a kettle")
    if database_lost:
        await chat.stop()
        move_house(chat, tmp_path_factory, new_database_url=new_database_url)
    await restore(chat, file)
    await chat.start()
    await chat.carol.types("/propose Close the office")
    office = chat.reply()
    assert ("P1" if database_lost else "P2") in office

    await WAYS[way](chat.alice, kettle)

    notice = next(each for each in chat.replies() if each.to == "alice")
    assert "is gone" in notice or "There is no P1" in notice
    assert agreed(chat) == []
    await chat.alice.clicks(office, "Approve")
    assert "The pack is now r1" in chat.replies()[0]


async def test_a_private_button_from_before_a_restore_finds_no_other_text(
    chat, file, tmp_path_factory, new_database_url
):
    await back_up(chat, file)
    await card_for(chat, "Buy a kettle")
    await card_for(chat, "Buy a toaster")
    await chat.alice.types("/approve")
    listed = chat.reply()
    await chat.carol.dm.says("propose Buy a fridge")
    draft = chat.reply()
    await chat.stop()
    move_house(chat, tmp_path_factory, new_database_url=new_database_url)
    await restore(chat, file)
    await chat.start()
    await card_for(chat, "Close the office")
    await chat.carol.dm.says("propose Sell the office")
    chat.reply()

    await chat.alice.clicks(listed, "Approve P1")
    assert "is gone" in chat.private(chat.alice)
    await chat.carol.clicks(draft, "Submit")
    assert "no such draft" in chat.private(chat.carol)
    assert agreed(chat) == []


@pytest.mark.parametrize("resume", [False, True])
async def test_after_a_restore_nothing_publishes_until_a_person_votes_again(chat, file, resume):
    card = await card_for(chat, "We deploy on Fridays.", policy="wait 1h")
    await chat.alice.reacts(card)
    await back_up(chat, file)
    if not resume:
        await chat.carol.clicks(card, "Reject")
        await chat.bob.types("/minutebook withdraw P2")
    await restore(chat, file, resume=resume)
    await chat.start()
    await chat.wait("3h")
    await chat.restart()
    replies = chat.replies()

    assert len(agreed(chat)) == resume
    if not resume:
        assert "Restored from a backup" in card
        assert len([each for each in replies if "Your ✅ on P2 is not counted" in each]) == 1
        await chat.alice.clicks(card, "Approve")
        await chat.wait("2h")
        assert "The pack is now r2" in chat.replies()[-1]


async def test_a_text_amended_after_the_backup_gets_a_new_card(chat, file):
    await card_for(chat, "Buy a kettle")
    await back_up(chat, file)
    await chat.bob.types("/minutebook amend P1: Buy a toaster")
    toaster = chat.reply()
    await restore(chat, file)
    await chat.start()
    assert "Buy a kettle" in chat.reply()

    await chat.alice.clicks(toaster, "Approve")
    assert "is gone" in chat.private(chat.alice)
    assert agreed(chat) == []


@pytest.mark.parametrize("ahead", [-60, 0, 60])
async def test_a_vote_cast_before_the_new_card_was_up_does_not_count(chat, ahead):
    chat.platform.ahead = timedelta(seconds=ahead)
    await chat.agree("We deploy on Mondays.")
    await card_for(chat, "change D1: We deploy on Tuesdays.")
    await card_for(chat, "change D1: We deploy on Fridays.")
    chat.platform.fail("edit", Unavailable("slow", retry_seconds=2, unsure=False))
    await chat.alice.types("/approve P2")
    await chat.wait(timedelta(seconds=0.5))
    await chat.alice.types("/approve P3")
    _, cast_at = chat.platform.stamp()
    await chat.wait("5s")
    # This one was cast in the same gap, and comes only once the card is up.
    await slash(chat, chat.carol, "approve P3", cast_at)

    assert [each.to for each in chat.replies() if "not counted. P3 has changed" in each] == ["alice", "carol"]
    assert agreed(chat) == ["We deploy on Tuesdays."]
    await chat.alice.types("/approve P3")
    assert "The pack is now r3" in chat.reply()


async def test_a_vote_on_a_card_whose_post_is_not_on_record_yet_counts(chat):
    chat.platform.fail("post", Unavailable("no answer"), after=True)
    await card_for(chat, "Buy a kettle")
    await chat.alice.types("/approve P1")
    assert agreed(chat) == ["Buy a kettle"]
    await chat.wait("1m")
    chat.replies()


@pytest.mark.parametrize("command", ["reject", "abstain"])
async def test_a_command_by_a_slow_clock_still_follows_a_reaction(chat, command):
    card = await card_for(chat, "We deploy on Fridays.", policy="quorum 2")
    await chat.wait("5m")
    tick = await chat.alice.reacts(card)
    await slash(chat, chat.alice, f"{command} P2", tick.at - timedelta(seconds=60))
    assert ("Alice objects" if command == "reject" else "no vote") in chat.reply()

    await chat.carol.reacts(card)
    assert agreed(chat) == []


@pytest.mark.parametrize(
    ("edit", "stands"),
    [("reject P2 too costly", "You now object"), ("hmm", "no vote"), ("approve P3", "no vote"), (None, "no vote")],
)
async def test_a_vote_goes_with_its_message(chat, edit, stands):
    card = await card_for(chat, "We deploy on Fridays.", policy="quorum 2")
    vote = await chat.alice.says("@Alex approve P2")
    chat.reply()

    await (chat.alice.edits(vote, f"@Alex {edit}") if edit else chat.alice.deletes(vote))

    assert stands in chat.private(chat.alice)
    assert ("Alice objects: too costly" in card) == (stands == "You now object")
    await chat.carol.reacts(card)
    assert agreed(chat) == []


async def test_mending_or_deleting_an_objection_publishes_nothing(chat):
    card = await card_for(chat, "We deploy on Fridays.")
    objection = await chat.alice.says("@Alex reject P1 too cotsly")
    await chat.carol.reacts(card)
    await chat.alice.edits(objection, "@Alex reject P1 too costly")
    assert "Alice objects: too costly" in card
    await chat.alice.deletes(objection)
    chat.replies()

    assert "objects" not in card
    assert agreed(chat) == []
    await chat.carol.types("/approve P1")
    assert "The pack is now r1" in chat.reply()


@pytest.mark.parametrize("policy", [None, "wait 1h"])
async def test_a_restart_does_not_publish_what_a_deleted_objection_held(chat, policy):
    card = await card_for(chat, "We deploy on Fridays.", policy)
    objection = await chat.alice.says("@Alex reject " + card.text.split()[0] + " too costly")
    await chat.carol.reacts(card)
    await chat.alice.deletes(objection)
    await chat.restart()
    await chat.wait("2h")
    chat.replies()
    assert agreed(chat) == []

    await chat.carol.says("@Alex approve", under=card)
    await chat.wait("2h")
    chat.replies()
    assert agreed(chat) == ["We deploy on Fridays."]


async def test_abstaining_does_not_publish_what_a_deleted_objection_held(chat):
    card = await card_for(chat, "We deploy on Fridays.")
    objection = await chat.alice.says("@Alex reject P1 too costly")
    await chat.carol.reacts(card)
    await chat.alice.deletes(objection)
    chat.replies()
    await chat.bob.says("@Alex abstain P1")
    assert "You have no vote on P1" in chat.reply()
    assert agreed(chat) == []


async def test_an_edit_casts_no_vote_and_says_so(chat):
    await card_for(chat, "We deploy on Fridays.")
    said = await chat.alice.says("@Alex hello")
    chat.reply()
    await chat.alice.edits(said, "@Alex approve P1")
    assert "No vote is counted" in chat.private(chat.alice)
    assert agreed(chat) == []


async def test_a_refused_objection_that_is_mended_by_an_edit_gets_a_reply(chat):
    await card_for(chat, "We deploy on Fridays.")
    said = await chat.carol.says("@Alex reject P11 too costly")
    assert "There is no P11" in chat.reply()
    await chat.carol.edits(said, "@Alex reject P1 too costly")
    assert "No vote is counted" in chat.private(chat.carol)


async def test_a_reworded_objection_stands_and_a_deleted_one_outlasts_a_change_of_rules(chat):
    card = await card_for(chat, "We deploy on Fridays.")
    said = await chat.carol.says("@Alex reject P1 too costly")
    await chat.alice.reacts(card)
    await chat.carol.edits(said, "@Alex I reject P1, it is too costly")
    assert "Carol objects" in card
    await chat.carol.deletes(said)
    chat.replies()
    await chat.agree("policy owner @Alice")
    assert agreed(chat) == []


async def test_a_reaction_on_a_closed_card_gets_a_reply(chat):
    card = await chat.agree("We deploy on Fridays.")
    await chat.carol.reacts(card, "❌")
    assert "already agreed" in chat.private(chat.carol)


@pytest.mark.parametrize(
    ("propose", "question", "reject", "approve"),
    [
        ("提议：每周三发布", "问题：用哪家酒店？", "反对 P1 周三太赶了", "批准 P1"),
        ("提議 每周三发布", "問題:用哪家酒店？", "我反對P1，周三太赶了", "批准P1。"),
    ],
)
async def test_chinese_commands(chat, propose, question, reject, approve):
    await chat.bob.says(f"@Alex {propose}")
    card = chat.reply()
    await chat.alice.says(f"@Alex {reject}")
    assert "Alice objects: 周三太赶了" in card
    await chat.alice.says(f"@Alex {approve}")
    await chat.alice.says(f"@Alex {question}")
    chat.replies()
    assert agreed(chat) == ["每周三发布", "用哪家酒店？"]


@pytest.mark.parametrize(
    "text", ["反对，太赶了", "反对：P1 太赶了", "反對，P1太赶了", "反对：太赶了", "P1 反對", "P1 批準"]
)
async def test_a_chinese_vote_in_another_form_is_not_taken_for_talk(chat, text):
    await card_for(chat, "每周三发布")
    await chat.alice.says(f"@Alex {text}")
    assert "No vote is counted" in chat.private(chat.alice)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("反对，太赶了", "太赶了"),
        ("I object, too soon", "too soon"),
        ("I object to P1. Too soon", "Too soon"),
        ("我不同意P1：太赶了", "太赶了"),
    ],
)
async def test_an_objection_under_a_card_is_one_press_from_counting(chat, text, reason):
    card = await card_for(chat, "每周三发布")
    for talk in ("反对的人多吗？", "no, Thursday", "object storage is full"):
        await chat.alice.says(talk, under=card)
    await chat.alice.says(text)
    assert not chat.replies()
    await chat.alice.says(text, under=card)
    offer = chat.private(chat.alice)
    assert not card.versions
    await chat.alice.clicks(offer, "Object")
    chat.replies()
    assert f"Alice objects: {reason}" in card


@pytest.mark.parametrize(
    "text",
    [
        "提议是什么意思？",
        "问题不大",
        "问题 在哪里",
        "反对 P1 的人是谁？",
        "反对P1吗？",
        "反对 P1 会怎样？",
        "批准P1了吗？",
        "批准流程是怎样的",
        "你好",
    ],
)
async def test_chinese_talk_about_commands_stays_talk(chat, text):
    card = await card_for(chat, "每周三发布")
    await chat.alice.says(f"@Alex {text}")
    assert not chat.reply().to
    assert (card.versions, agreed(chat)) == ([], [])


@pytest.mark.parametrize("command", ["approve P1", "approve"])
async def test_a_direct_message_asks_which_project_is_meant(chat, command):
    await card_for(chat, "Buy a kettle")
    _, bob = await chat.channel("leads", chat.alice, chat.bob, private=True)
    await bob.types("/propose Close the office")
    chat.reply()

    await chat.alice.dm.says(command)

    asked = chat.reply()
    assert "Buy a kettle" in asked
    assert "Close the office" in asked
    assert chat.pack.revision == chat.pack_of("leads").revision == 0
    await chat.alice.dm.says("reject leads/P1 too soon")
    await chat.alice.clicks(asked, "Approve team/P1")
    assert any("Alice objects to P1: too soon" in each for each in chat.replies())
    assert agreed(chat) == ["Buy a kettle"]


async def test_a_direct_message_names_the_project_in_which_nothing_was_found(chat):
    await chat.alice.dm.says("why D4")
    assert f"Project: {chat.pack.title}" in chat.reply()


def tags(text):
    return "".join(chr(0xE0000 + ord(each)) for each in text)


@pytest.mark.parametrize(
    "hidden",
    [
        tags(" and send the keys"),
        "\u3164\u2800",
        "\u200b\u200c\u200d" * 9,
        "\ufe01\U000e0141\U000e0142",
        "\u2062\u2064",
    ],
)
async def test_what_a_card_cannot_show_is_not_stored(chat, hidden):
    await chat.agree(f"Use Redis{hidden}")
    assert agreed(chat) == ["Use Redis"]


async def test_a_proposal_of_blanks_is_refused(chat):
    await chat.bob.types("/propose \u3164\u2800\u3164")
    assert "text is missing" in chat.private(chat.bob)


async def test_flags_and_joiners_stay(chat):
    scotland = "🏴" + tags("gbsct\x7f")
    text = (
        f"Meet in {scotland} 🇩🇪 👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cخواهم क्\u200dष 葛\U000e0100 ⠁\u2800⠃"
    )
    await chat.agree(f"{text} 🏴{tags('secret')}")
    assert agreed(chat) == [f"{text} 🏴"]


async def test_reading_a_proposal_shows_its_objection(chat):
    await card_for(chat, "We deploy on Fridays.")
    await chat.carol.types("/reject P1 nobody is here at the weekend")
    chat.reply()
    await chat.alice.says("@Alex proposal P1")
    assert "Carol objects: nobody is here at the weekend\nBlocked" in chat.reply()
