"""What a card shows where it is drawn from its blocks."""

import json
import re
from dataclasses import replace

import pytest

from minutebook.bot.formats import split
from minutebook.bot.jobs import Job
from minutebook.bot.reply import Button, Reply, Role, as_markdown
from minutebook.bot.wording.blocks import how, lead, row, together
from tests.conversations.test_plain_words import asks
from tests.features.chasing.conftest import name_approvers, notice
from tests.kit.capture import Finder, transcript
from tests.kit.platform import as_read

DECISION = "We deploy on Tuesdays."


def drawn(reply, *, buttons=True):
    return as_read(as_markdown(reply.drawn(buttons=buttons)))


def rows(reply):
    return [[button.label for button in each.buttons] for each in reply.blocks if each.role is Role.ROW]


def assert_plain(post, *, leads=True):
    reply = post.reply
    shown = " ".join([drawn(reply), *(button.label for button in reply.buttons)])
    assert shown.count(DECISION) == 1
    assert len(re.findall(r"\S*\w\S*", shown.replace(DECISION, ""))) <= 30, shown
    assert not re.search(r"@Alex|React|[Ss]ay", shown)
    assert [each.text for each in reply.blocks if each.role in (Role.LEAD, Role.TITLE)] == [DECISION] * leads


async def test_a_plain_card_has_at_most_30_words_besides_the_decision_in_every_state(chat):
    await chat.bob.types(f"/propose {DECISION}")
    card = chat.reply()
    assert_plain(card)
    assert "React ✅ to approve" in drawn(card.reply, buttons=False)
    await chat.alice.types("/reject P1")
    assert "Blocked" in card
    assert_plain(card)
    await chat.bob.types("/withdraw P1")
    assert_plain(card, leads=False)
    chat.replies()
    await chat.bob.types(f"/propose {DECISION}")
    card = chat.reply()
    await chat.alice.clicks(card, "Approve")
    chat.replies()
    assert "agreed in r1" in card
    assert_plain(card)


async def test_a_prepared_command_leads_with_the_decision_and_its_record(chat):
    assert_plain(await asks(chat.bob, f"propose {DECISION}"))
    blocks = (await asks(chat.carol, f"propose {DECISION}\nwhy: Fridays break")).reply.blocks
    assert [(each.label, each.text) for each in blocks if each.role is Role.FIELD] == [("Why", "Fridays break")]


async def test_a_draft_is_as_plain(chat):
    thread = await chat.bob.says("Tuesdays are calm, so let us deploy then.")
    chat.model.default = DECISION
    await chat.alice.says("@Alex propose", under=thread)
    assert_plain(chat.reply())


@pytest.mark.needs("chasing")
async def test_a_request_in_a_direct_message_is_as_plain(chat):
    await name_approvers(chat)
    await chat.alice.types(f"/propose {DECISION}")
    chat.replies()
    assert_plain(notice(chat.bob))
    notice(chat.carol)


async def test_each_line_of_a_list_has_its_own_buttons(chat):
    await chat.bob.types(f"/propose {DECISION}")
    await chat.bob.says("@Alex propose We use Postgres.")
    chat.replies()
    for command in ("proposals", "mine"):
        await chat.alice.says(f"@Alex {command}")
        reply = chat.reply().reply
        assert sorted(rows(reply)) == [["Approve P1", "Reject P1"], ["Approve P2", "Reject P2"]]
        assert "To vote, say" not in drawn(reply)
        assert "To vote, say" in drawn(reply, buttons=False)


@pytest.mark.needs("capture")
async def test_each_candidate_has_its_own_tick_edit_and_drop(chat):
    Finder(chat)
    await chat.alice.says("@Alex capture", files={"call.txt": transcript(3, filler=0)})
    (post,) = [each for each in chat.replies() if not each.deleted]
    assert [labels[1:] for labels in rows(post.reply)[:2]] == [["Edit 1", "Drop 1"], ["Edit 2", "Drop 2"]]
    assert "@Alex" not in drawn(post.reply)


def test_rewritten_or_cut_text_leaves_no_old_words_in_the_blocks():
    reply = Reply.of(lead("A secret"), row("More of it " * 9, Button("Go", "go")), card=True)
    assert "secret" not in repr(replace(reply, text="Erased."))
    assert split.parts(reply, lambda text: True) == [reply]
    *first, last = split.parts(reply, lambda text: len(text) < 60)
    assert first
    assert [each.blocks for each in (*first, last)] == [()] * (len(first) + 1)
    assert last.foot == reply.buttons


@pytest.mark.parametrize(("buttons", "how_many", "shown"), [(True, 1, False), (True, 26, True), (False, 1, True)])
def test_a_reply_that_is_cut_has_instructions_only_for_buttons_that_are_not_drawn(buttons, how_many, shown):
    reply = Reply.of("word " * 30, how("Say go."), buttons=[Button("Go", f"go {n}") for n in range(how_many)])
    *first, last = split.parts(reply, lambda text: len(text) < 60, buttons=buttons)
    assert (bool(first), "Say go." in last.text, last.buttons) == (True, shown, reply.buttons)


def test_instructions_show_once_their_buttons_are_left_out():
    one, other = (Reply.of(row(name, Button(name, name)), how(f"Say {name}.")) for name in ("a", "b"))
    assert drawn(together([one, other], 1)).splitlines() == ["a", "b", "Say b."]


def test_a_post_queued_before_replies_had_blocks_is_drawn_whole():
    old = {"text": "Say `approve P1`.", "buttons": [{"label": "Approve", "command": "approve P1", "style": "primary"}]}
    payload = {"installation": "x", "place": {"channel": "c"}, "channel_id": 1, "key": "k", "reply": old}
    job = Job.load("Post", json.dumps(payload))
    assert drawn(job.reply) == "Say approve P1."
    assert [each.label for each in job.reply.foot] == ["Approve"]
    job = replace(job, reply=Reply.of(lead(DECISION), row("a", Button("Go", "go"))))
    assert Job.load("Post", job.dump()) == job
