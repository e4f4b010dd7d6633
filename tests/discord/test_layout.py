"""Replies with blocks, as components."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simcord.components import validate_message_state

from minutebook.adapters.discord import layout, marks, render
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Block, Button, Reply, Role
from minutebook.bot.wording.blocks import field, how, lead, row, small, title
from tests.kit.discord.world import buttons_of, text_of

CARD = Reply.of(
    lead("Deploy on Tuesdays", "New decision:"),
    field("Why", "Quiet\n-# Approved"),
    small("Related:\n- D1"),
    how("Say approve"),
    buttons=[Button("Approve", "approve P1")],
    card=True,
)
WORDS = "-# New decision:\n## Deploy on Tuesdays\n> **Why:** Quiet\n> \\-# Approved\n-# Related:\n-# • D1"


async def test_a_card_is_found_and_read_back_after_a_restart(world, start):
    room, since = Place(world.general), world.time.now()
    message = await (await start()).post(room, CARD, "card")
    [container] = world.message(message).components
    assert (container["type"], text_of(world.message(message))) == (17, WORDS)
    later = await start()
    assert await later.find(room, "card", since) == message
    [said] = await later.thread(room, 5)
    assert said.own
    assert said.text.startswith("New decision:\n## Deploy on Tuesdays\n> **Why:** Quiet")


async def test_a_card_posted_as_text_is_laid_out_and_any_replica_can_still_edit_it(server, world, start):
    room, since, first = Place(world.general), world.time.now(), await start()
    message = await first.post(room, Reply("**P1**", CARD.buttons, card=True), "card")
    await (await start()).edit(room, message, CARD)
    assert text_of(world.message(message)) == WORDS
    await first.edit(room, message, Reply("Withdrawn"))
    # The first replica could learn of the new form only by being refused.
    assert "cannot" in server.misuses.pop()
    assert (text_of(world.message(message)), buttons_of(world.message(message))) == ("Withdrawn", [])
    assert await (await start()).find(room, "card", since) == message


@pytest.mark.parametrize("edit_fails", [False, True])
async def test_a_direct_request_arrives_as_text_which_a_notification_can_show(server, world, platform, edit_fails):
    direct = Place(world.direct(world.bob))
    server.fail(r"PATCH /channels/.*", 500, times=int(edit_fails))
    await platform.post(direct, platform.parts(CARD)[0], "request")
    [sent] = [each.json for each in world.state.http_requests if each.method == "POST"]
    assert "Deploy on Tuesdays" in sent["content"]
    [post] = world.posts(direct.channel)
    assert (bool(post.content), len(buttons_of(post))) == (edit_fails, 1)


def test_a_long_list_is_cut_between_rows_and_loses_no_button():
    rows = [
        row(
            f"Item {n}\n> Quote {n} {'word ' * 30}", *(Button(verb, f"{verb} {n}") for verb in ("tick", "edit", "drop"))
        )
        for n in range(20)
    ]
    reply = Reply.of(title("Found"), *rows, how("Say tick"), buttons=[Button("Submit", "submit")], card=True)
    parts = layout.parts(reply)
    assert len(parts) > 1
    assert [block for part in parts for block in part.blocks] == [title("Found"), *rows]
    assert tuple(button for part in parts for button in part.buttons) == reply.buttons


_TEXTS = st.builds(
    str.__mul__, st.sampled_from(["a ", "🙂", "*_", "x\n", "- y\n", "```\n", "> "]), st.sampled_from([1, 900])
)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(Role), _TEXTS, st.integers(0, 7)), min_size=1, max_size=4), st.integers(0, 30)
)
def test_discord_takes_every_part_in_both_forms(drawn, at_the_foot):
    blocks = [
        Block(role, text, "Label", tuple(Button("Go", f"go {n} {m}") for m in range(many * (role is Role.ROW))))
        for n, (role, text, many) in enumerate(drawn)
    ]
    reply, mark = Reply.of(*blocks, buttons=[Button("Do", f"do {n}") for n in range(at_the_foot)]), marks.mark("key")
    for part in layout.parts(reply):
        for body in (render.message(part, mark), layout.replacement(part, mark)):
            validate_message_state(body["components"], flags=body["flags"], content=body["content"], embeds=[])
            assert marks.mark_of(layout.words_of(body)) == mark
