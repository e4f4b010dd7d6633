"""Every form that the model is offered works through its tools: a change by one card, and a read by none."""

from dataclasses import replace
from unittest.mock import Mock

import pytest

from minutebook.bot import commands
from minutebook.bot.commands import rehearsal
from minutebook.bot.commands.declare import CHANGES, PERSONAL, READS
from minutebook.bot.features.work.actions import save_files
from minutebook.bot.features.work.formats.board import item_path
from minutebook.bot.features.work.formats.items import Field, write_item
from minutebook.bot.features.work.reads import board_of
from minutebook.bot.wording.errands import any_command
from tests.conversations.test_plain_words import asks, prepares, shows, waiting
from tests.conversations.test_sides import join
from tests.kit.instructions import repeated
from tests.kit.model import Held

needs_every_feature = pytest.mark.needs(
    "blackboard",
    "agents",
    "work",
    "clones",
    "tell",
    "importing",
    "topics",
    "choices",
    "reminders",
    "chasing",
    "capture",
)

HANDOFF = "handoff W1 to @Bob; task: Test it; basis: D1; done: It passes; deadline: friday; permissions: read docs"


async def approved(chat):
    await chat.bob.types(f"/approve P{waiting(chat)[-1].number}")


async def disputed(chat):
    def dispute(tx):
        project = tx.projects.find(slug="team")
        item = replace(board_of(tx, project.id).items[1], disputes={Field.NEXT: "Wait"})
        save_files(tx, project.id, {item_path(1): write_item(item)})

    await chat.store.write(dispute)


# In order: who asks, what the model writes, what the card or the model is shown, and what the press brings.
# A form that has no row is tried with its own example. A function sets the scene.
STORY = [
    ("alice", "propose We use Redis.\nreview: tomorrow", "New decision:\nWe use Redis.", "proposed by Alice"),
    ("alice", "amend P1: We use Valkey.", "Reword P1, which clears its votes", "Valkey"),
    ("alice", "proposal P1", "Valkey", None),
    approved,
    ("alice", "keep D1", "Answer the review of D1", "D1"),
    ("alice", "propose Tabs.", "Tabs.", "P2"),
    ("alice", "replace D1 with P2", "Valkey", "Valkey"),
    ("alice", "revert r1", "Valkey", "P3"),
    ("alice", "withdraw P2 and P3", "Withdraw P3", "P3"),
    ("alice", "retire D1", "Valkey", "P4"),
    ("alice", "ask Carol P4", "Ask Carol, in a direct message, about P4", "I am asking Carol"),
    ("alice", "nudge P4", "Remind Carol", "I am reminding Carol"),
    ("alice", "away until friday", "up to and including Fri 5 Mar", "You are away"),
    ("alice", "away off", "Mark you as back", "Welcome back"),
    ("alice", "withdraw P4", "Withdraw P4", "P4"),
    ("alice", "question: Which font? owner Bob by friday", "Fri 5 Mar", "Q1"),
    ("alice", "question Q1 by 4 May", "Tue 4 May", "Q1"),
    ("carol", "adopt Q1", "Carol", "Q1"),
    ("alice", "questions", "Which font?", None),
    ("alice", "questions Q1", "Which font?", None),
    ("carol", "mine", "Which font?", None),
    ("alice", "remind me in 2 hours to feed the ibis", "at 12:00 (UTC):\nfeed the ibis", "reminder 1"),
    ("alice", "reminders", "ibis", None),
    ("alice", "reminders move 1 friday", "Fri 5 Mar 2027 at 09:00", "ibis"),
    ("alice", "reminders cancel 1", "Cancel your reminder 1", "is cancelled"),
    ("alice", "choose: Which CI? options: Actions; Buildkite", "B) Buildkite", "Q2 · a choice"),
    ("carol", "option Q2: Jenkins", "Add this option to Q2", "option C"),
    ("carol", "option Q2 remove C", "Take option C out", "is out"),
    ("alice", "choices", "Buildkite · 0 ticks", None),
    ("alice", "choice Q2", "You have no ticks", None),
    ("alice", "close Q2", "It has no winner", "Which shall I propose?"),
    ("alice", "choice Q2 reopen", "with its ticks", "open again"),
    ("alice", "pack r1", "Valkey", None),
    ("alice", "pack as of today", "Valkey", None),
    ("alice", "pack in team", "Valkey", None),
    ("alice", "pack open", "Which font?", None),
    ("alice", "changes r1", "Which font?", None),
    ("alice", "changes since yesterday", "Valkey", None),
    ("alice", "why D1", "approved by Bob", None),
    ("alice", "why D1 in team", "approved by Bob", None),
    ("alice", "search Valkey", "Valkey", None),
    ("alice", "upkeep", "", None),
    ("alice", "topics suggest", "a topic for each decision", "topic"),
    ("alice", "fact: CI runs on ARM.", "Record this in the pack now", "F1"),
    ("alice", "facts", "CI runs on ARM.", None),
    ("alice", "fact remove F1", "CI runs on ARM.", "F1"),
    ("alice", "branch release/2", "the Git branch release/2", "now on the branch release/2"),
    ("alice", "branch", "release/2", None),
    ("alice", "branch main", "the team's own Git branch", "now on the team's branch"),
    ("alice", "digest at weekdays 10:00 Europe/Berlin", "Tue 2 Mar 2027 at 10:00", "The digest comes here"),
    ("alice", "digest off", "Stop this channel's digest", "is off"),
    ("alice", "digest on", "weekdays", "The digest comes here"),
    ("alice", "capture", "for decisions", "this thread"),
    ("alice", "capture since monday", "#general since Mon 22 Feb", "#general since"),
    ("alice", "listen off", "erase my notes", "switched listening off"),
    ("alice", "remember I like okapis", "note about you", "your note 1"),
    ("alice", "remember everywhere 1", "in any channel", "in any channel"),
    ("alice", "memory", "okapis", None),
    ("alice", "forget 1", "Erase your note 1", "is erased"),
    ("alice", "set language de", "language to de", "is now de"),
    ("alice", "set length brief", "answer length to short", "is now short"),
    ("alice", "set timezone europe/berlin", "time zone to Europe/Berlin", "is now Europe/Berlin"),
    ("alice", "undo", "put your time zone back", "Undone"),
    ("alice", "tell #ops We ship today.", "Post this in #ops", "Sent to #ops"),
    ("alice", "work new Ship; owner: @Bob; deadline: friday", "Owner: Bob\nDeadline: Fri 5 Mar 2027", "W1 is open"),
    ("alice", "work W1 next: Test", "Update W1 (Ship).\nNext step: Test", "W1 is updated"),
    ("alice", "work W1 owner @Carol", "Owner: Carol", "W1 is updated"),
    ("alice", "work W1 log: Built; why: Asked", "Add to its log:\nDone: Built", "in the log"),
    ("alice", "work W1 ok", "still stands", "stands as it is"),
    disputed,
    ("alice", "work W1 take next", "this stands:\nNext step: Wait", "Wait"),
    ("alice", "work W1", "Ship", None),
    ("alice", HANDOFF, "from Alice to Bob", "Hand-off H1"),
    ("alice", "handoff H1", "Test it", None),
    ("bob", "handoff accept H1 as work", "and open a work item", "H1"),
    ("bob", "handoff done H1 Green", "With your words:\nGreen", "Green"),
    ("alice", HANDOFF, "Deadline: Fri 5 Mar 2027", "H2"),
    ("bob", "handoff decline H2 Busy", "Decline this hand-off", "Busy"),
    ("alice", HANDOFF, "as part of W1", "H3"),
    ("alice", "handoff withdraw H3", "Take back this hand-off", "H3"),
    ("alice", "work done W1", "Mark W1 (Ship) as done", "W1 is done"),
    ("alice", "work reopen W1", "Open W1 (Ship) again", "W1"),
    ("alice", "work claim src/api for 90m", "for 1 hour 30 minutes", "src/api"),
    ("alice", "work release", "End your claim on these paths:\nsrc/api", "src/api"),
    ("alice", "clones start Redis; SQLite", "answer once, here:\nRedis\nSQLite", "SQLite: done"),
    ("alice", "clones show 1", "SQLite", None),
    ("alice", "clones draft 1.1", "Propose this", "proposed by Alice"),
    ("alice", "new", "fresh conversation", "resh"),
    ("alice", "quiet", "Stay out of this thread", "thread"),
    ("alice", "project home", "come to this channel", "now come to this channel"),
    ("alice", "project new Atlas", "a new project, Atlas", "now belongs to Atlas"),
    ("alice", "project join team", "Move this channel to the project team", "now belongs to"),
]
# These need a scene of their own, and have it below or among their feature's tests.
APART = {"project leave", "project offer", "retire ended", "skill save NAME", "skill show NAME", "skill remove NAME"}
APART |= {f"capture 3 {rest}" for rest in ("tick 1 4-6", "edit 2: TEXT", "drop 2", "keep D4", "cancel")}
APART |= {"suggestion 12", "clones cancel 3"}
APART |= {"reason P4: TEXT", "concern P4: TEXT", "concern withdraw P4", "revert P4: REASON"}
APART |= {"suggest P4: TEXT", "suggest take P4", "suggest decline P4"}


async def pressed(person, command, shown, done, under=None):
    """One card that says what would happen, and one press that does it."""
    chat = person.chat
    chat.replies()
    card = await asks(person, command, under=under)
    assert "Shall I do this" in card, f"{command}: {card.text}"
    assert shown in card, f"{command}: {card.text}"
    assert any_command(rehearsal.parsed(command).form.summary, command) not in card.reply.text, (
        f"{command} has no card of its own"
    )
    await person.clicks(card, "Do it")
    replies = chat.replies()
    assert "Done, as" in card, f"{command}: {[each.text for each in replies]}"
    assert any(done in each for each in replies), f"{command}: {[each.text for each in replies]}"
    return replies


async def seen(person, command):
    """What the model is told, and what the asker alone is."""
    chat = person.chat
    chat.replies()
    chat.model.will(shows(command), "There you are.")
    await person.says("@Alex could you look that up")
    return chat.model.requests[-1].lines[-1].text, "".join(each.text for each in chat.replies() if each.to)


@needs_every_feature
async def test_every_offered_form_is_prepared_and_pressed_or_shown(chat, monkeypatch):
    await chat.restart(turns_per_minute=0)
    # Each reply is kept whole, as it was before any cut or edit.
    monkeypatch.setattr(chat.platform, "parts", posts := Mock(wraps=chat.platform.parts))
    await chat.channel("ops", chat.alice)
    root = await chat.alice.says("Morning.")
    covered = {rehearsal.parsed(row[1]).form for row in STORY if not callable(row)}
    forms = [form for each in commands.declared() for form in each.forms if form.effect is not PERSONAL]
    rest = [each for each in forms if each not in covered and each.example not in APART]
    # One that is declared only for help's sake is read by another form.
    rest = [each for each in rest if each.strict_pattern != "(?!)" and each.example.split()[0] != "help"]
    for row in [*STORY, *(("alice", form.example, "", "") for form in rest)]:
        if callable(row):
            await row(chat)
            continue
        name, command, shown, done = row
        if rehearsal.parsed(command).form.effect is READS:
            told, private = await seen(getattr(chat, name), command)
            assert not told.startswith(("Nothing was done", "It showed nothing")), command
            assert shown in (private or told), f"{command}: {private or told}"
            assert not (private and shown and shown in told), command
        else:
            replies = await pressed(getattr(chat, name), command, shown, done, root if command == "quiet" else None)
            again = [button for each in replies for button in each.reply.buttons if button.label in ("Submit", "Send")]
            assert not again, f"{command} asks twice"
    chat.replies()
    said = [each.args[0] for each in posts.call_args_list] + [each.reply for each in chat.platform.sent if each.to]
    assert not [(repeated(each), each.text) for each in said if repeated(each)], "put these in `how`"


@needs_every_feature
def test_only_what_is_personal_is_kept_from_the_model():
    personal = {each.name for each in commands.declared() if all(form.effect is PERSONAL for form in each.forms)}
    votes, presses = (
        {"approve", "reject", "abstain", "share", "pick", "unpick"},
        {"do", "revise", "cancel", "submit", "discard"},
    )
    secrets = {"link", "token", "tokens", "revoke", "run"}
    assert personal - {"help"} == {*votes, *presses, *secrets, "object", "asking", "redraft", "more", "resume", "mend"}
    assert {
        form.example for each in commands.declared() for form in each.forms if form.effect in (READS, CHANGES)
    } >= APART


@needs_every_feature
async def test_sides_join_work_and_leave_by_cards_that_name_the_readers(chat):
    ann, _ = await chat.channel("agency", chat.alice, chat.bob, private=True)
    cleo, dan = await chat.channel("client", *(chat.person(n, channel=None) for n in ("Cleo", "Dan")), private=True)
    await chat.agree("We like blue.", cleo, dan)
    assert "both sides share its pack" in await asks(cleo, "project join agency")
    await join(chat, cleo, ann)
    await pressed(cleo, "project offer", "everyone in #agency", "We like blue.")
    await pressed(cleo, "work new Logo", "everyone in #agency", "W1 is open")
    await pressed(cleo, HANDOFF.replace("@Bob", "@Dan"), "everyone in #agency", "Hand-off H1")
    await pressed(cleo, "project leave", "Take this side out of", "now belongs to")


async def test_ended_decisions_are_retired_by_a_card(chat):
    await chat.agree("We freeze deploys.\nuntil: today")
    await chat.wait("25h")
    await pressed(chat.alice, "retire ended", "We freeze deploys.", "P2")


async def test_a_skill_is_saved_shown_and_removed(chat):
    root = await chat.alice.says("I ran keyctl, and it worked.")
    chat.model.default = '{"description": "Rotate the keys", "steps": ["Run keyctl."]}'
    (draft,) = await pressed(chat.alice, "skill save Rotate_Keys", "rotate-keys", "Run keyctl.", root)
    assert draft.place.thread == root.id
    await chat.alice.clicks(draft, "Submit")
    await approved(chat)
    assert "Run keyctl." in (await seen(chat.alice, "skill show rotate-keys"))[0]
    await pressed(chat.alice, "skill remove rotate-keys", "rotate-keys", "P2")


@needs_every_feature
async def test_background_work_is_stopped_by_a_card(chat):
    chat.model.will(held := Held("Hm."))
    await chat.alice.says("@Alex clones start Redis", wait=False)
    await held.asked.wait()
    chat.model.will(prepares("clones cancel"))
    await chat.alice.says("@Alex no need for that after all", wait=False)
    await chat.until(lambda: any("Stop background work 1, on Redis" in each for each in chat.platform.sent))
    assert not held.abandoned, "only the press stops it"
    await chat.alice.clicks(chat.replies()[-1], "Do it", wait=False)
    await chat.until(lambda: any("cancelled background work 1" in each for each in chat.platform.sent))
    held.release.set()
    await chat.app.settle()
    chat.replies()
    assert len(chat.model.requests) == 2


async def test_asking_what_one_missed_moves_the_bookmark(chat):
    await chat.agree("We use Redis.")
    chat.model.will(shows("changes"), shows("changes"), "You missed Redis.")
    await chat.carol.says("@Alex what did I miss?")
    assert "Redis" in chat.model.requests[-1].lines[-1].text, "the same turn finds it again"
    assert "Redis" not in (await seen(chat.carol, "changes"))[0]
    assert "Redis" in (await seen(chat.alice, "changes"))[0]


async def test_the_model_learns_nothing_of_a_project_that_not_everyone_here_may_read(chat):
    await chat.channel("merger", chat.alice, private=True)
    told, private = await seen(chat.alice, "pack in merger")
    assert "merger" in private
    assert told == (await seen(chat.alice, "pack in nowhere"))[0]


async def test_a_card_in_a_channel_shows_no_private_note(chat):
    await chat.alice.types("/remember my wombat is ill")
    chat.reply()
    chat.model.will(prepares("remember everywhere 1", "forget 1"))
    await chat.alice.says("@Alex see to my note")
    assert "wombat" not in chat.reply()


@pytest.mark.parametrize(
    ("slip", "shown"),
    [
        ("assign Q1 to Bob", "owner Bob"),
        ("postpone Q1 until friday", "Fri 5 Mar"),
        ("policy approvers @Bob", "Bob"),
        pytest.param("W1 next build, then test", "Next step: build, then test", marks=pytest.mark.needs("work")),
        ("ok, please reject P1 too costly", "Your reason:\ntoo costly"),
        ("ok, close Q1: Inter", "Inter"),
        ("unvote P1", "Take back your vote on P1"),
        ("forget everything about me", "cannot be undone"),
    ],
)
async def test_a_near_miss_keeps_the_persons_words(chat, slip, shown):
    for command in ("propose Tabs.", "question: Which font?", "work new Ship"):
        await chat.bob.types(f"/{command}")
    await chat.alice.types("/reject P1 Hm")
    chat.replies()
    await chat.alice.says(f"@Alex {slip}")
    card = chat.private(chat.alice)
    assert "Shall I do this" in card
    assert shown in card
    assert slip.removeprefix("ok, ") not in card
