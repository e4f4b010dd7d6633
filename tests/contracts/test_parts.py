"""A reply with structure is drawn whole, and a file arrives as it was sent."""

import pytest

from minutebook.bot.ports.platform import AttachesFiles, File
from minutebook.bot.reply import Button, Reply
from minutebook.bot.wording.blocks import field, how, lead, row, small, title


async def test_every_block_is_drawn_and_instructions_only_where_there_are_no_buttons(rig, thread):
    card = Reply.of(
        small("Proposed by Alice"),
        lead("Deploy on Tuesdays", "New decision:"),
        field("Why", f"@everyone and [@Alice](mention:{rig.alice}) rest"),
        f"Over to [@Bob](mention:{rig.bob})",
        title("Also waiting"),
        row("Use Postgres\n> It is boring", Button("Approve P2", "approve P2")),
        how("Say approve"),
        buttons=[Button("Reject", "reject P1")],
        mentions=(rig.bob,),
        card=True,
    )
    since, buttons = rig.now(), rig.platform.capabilities.buttons
    [part] = rig.platform.parts(card)
    message = await rig.platform.post(thread, part, "card")
    [shown] = await rig.posts(thread)
    words = ["Proposed by", "New decision", "Tuesdays", "Why", "rest", "Over to", "Also waiting", "Postgres", "boring"]
    assert sorted(words, key=shown.text.index) == words
    assert shown.notified == {rig.bob}
    assert ("Say approve" in shown.text, shown.buttons) == (
        (False, ("Approve P2", "Reject")) if buttons else (True, ())
    )
    assert await rig.platform.find(thread, "card", since) == message

    await rig.platform.edit(thread, message, Reply("Erased"))
    [shown] = await rig.posts(thread)
    assert ("Erased" in shown.text, "Tuesdays" in shown.text, shown.buttons) == (True, False, ())


@pytest.mark.parametrize(("in_a_row", "at_the_foot"), [(0, 2), (2, 1), (2, 30), (20, 5)])
async def test_a_long_reply_has_its_instructions_only_if_a_button_is_missing(rig, thread, in_a_row, at_the_foot):
    buttons = [Button(f"Go {n}", f"go {n}") for n in range(in_a_row + at_the_foot)]
    long = Reply.of(row("Pick", *buttons[:in_a_row]), "word " * 2600, how("Say go"), buttons=buttons[in_a_row:])
    for number, part in enumerate(rig.platform.parts(long)):
        await rig.platform.post(thread, part, f"long:{number}")
    posts = await rig.posts(thread)
    text, shown = " ".join(each.text for each in posts), sum(len(each.buttons) for each in posts)
    assert (text.count("word"), "Say go" in text) == (2600, shown < len(buttons))


async def test_a_card_that_a_release_posted_as_text_is_edited_into_blocks(rig, thread):
    old = Reply("**P1**\n\nDeploy on Mondays\n\nSay approve", (Button("Approve", "approve P1.1"),), card=True)
    since, buttons = rig.now(), rig.platform.capabilities.buttons
    message = await rig.platform.post(thread, old, "card")
    votes = [Button("Approve", "approve P1.2"), Button("Reject", "reject P1.2")]
    new = Reply.of(small("P1"), lead("Deploy on Tuesdays"), how("Say approve"), buttons=votes, card=True)
    await rig.platform.edit(thread, message, new)
    [shown] = await rig.posts(thread)
    assert ("Tuesdays" in shown.text, "Mondays" in shown.text) == (True, False)
    assert ("Say approve" in shown.text, shown.buttons) == ((False, ("Approve", "Reject")) if buttons else (True, ()))
    assert await rig.platform.find(thread, "card", since) == message


async def test_a_file_arrives_in_its_thread_and_is_known_to_have(rig, room, thread):
    if not isinstance(rig.platform, AttachesFiles):
        pytest.skip("The platform takes no files from the bot.")
    file, since = File("team-r4.html", "text/html", "<!doctype html><p>周二\r\n".encode()), rig.now()
    assert not await rig.platform.has_attached(thread, file.name, "report", since)
    await rig.platform.attach(thread, file, "report")
    assert (await rig.files(thread), await rig.files(room)) == ([(file.name, file.content)], [])
    assert await rig.platform.has_attached(thread, file.name, "report", since)
