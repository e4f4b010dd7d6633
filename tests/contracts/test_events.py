"""What people do reaches the inbox in the same words from every platform."""

from minutebook.bot.events import (
    APPROVE,
    REJECT,
    ChannelChanged,
    Command,
    Deleted,
    Edited,
    HomeOpened,
    Invited,
    Reacted,
    Said,
)
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Button, Reply


async def caught_up(rig, inbox):
    """Wait for a last message, so that whatever came before it has been delivered."""
    await inbox.next(Said, id=await rig.say(Place(rig.channel), "last"))


async def test_a_listening_adapter_is_healthy_and_named(rig, inbox):
    await caught_up(rig, inbox)
    assert rig.platform.healthy
    assert rig.platform.installation
    assert "/" not in rig.platform.installation


async def test_a_mention_is_addressed_and_leaves_the_text(rig, inbox, room):
    before = rig.now()
    message = await rig.say(room, "Is 1 < 2 & 3 > 2?\nSurely.", to_bot=True)
    said = await inbox.next(Said)
    assert (said.id, said.channel, said.thread, said.sender) == (message, rig.channel, None, rig.alice)
    assert said.text == "Is 1 < 2 & 3 > 2?\nSurely."
    assert (said.addressed, said.from_bot, said.own, said.mentions) == (True, False, False, ())
    assert before <= said.at <= rig.now()


async def test_a_greeting_before_the_mention_leaves_with_it_unless_it_is_all(rig, inbox, room):
    for typed, read in (("Hey {}, approve P1", "approve P1"), ("hi {}", "hi")):
        said = await inbox.next(Said, id=await rig.say(room, typed.format(rig.mention(None))))
        assert (said.addressed, said.text) == (True, read)


async def test_talk_between_people_names_them_and_is_not_addressed(rig, inbox, room):
    await rig.say(room, f"ask {rig.mention(rig.bob)} first")
    said = await inbox.next(Said)
    [mention] = said.mentions
    assert (mention.id, mention.group, said.addressed) == (rig.bob, False, False)
    assert mention.text.lower() == "@bob"
    assert said.text == f"ask {mention.text} first"


async def test_a_reply_names_its_channel_and_thread(rig, inbox, thread):
    await rig.platform.post(thread, Reply("On Tuesdays."), "answer")
    await rig.say(thread, "Why?", by=rig.bob)
    said = await inbox.next(Said)
    assert (said.channel, said.thread, said.sender, said.text) == (
        rig.channel,
        thread.thread,
        rig.bob,
        "Why?",
    )


async def test_a_direct_message_arrives(rig, inbox):
    direct = await rig.direct()
    await rig.say(Place(direct), "hello")
    said = await inbox.next(Said)
    assert (said.channel, said.thread, said.text) == (direct, None, "hello")


async def test_messages_arrive_once_each_and_in_order(rig, inbox, room):
    sent = [await rig.say(room, "again", to_bot=True) for _ in range(10)]
    await inbox.next(Said, id=sent[-1])
    assert [said.id for said in inbox.of(Said)] == sent


async def test_a_repeated_event_keeps_its_key(rig, inbox, thread, needs):
    needs("redelivery")
    await rig.redeliver()
    await rig.redeliver()
    await caught_up(rig, inbox)
    assert [said.text for said in inbox.of(Said)] == ["When do we deploy?", "last"]


async def test_the_bot_does_not_hear_itself(rig, inbox, thread):
    message = await rig.platform.post(thread, Reply("approve P7"), "answer")
    await rig.platform.edit(thread, message, Reply("approve P8"))
    await caught_up(rig, inbox)
    assert [event.text for event in inbox.of(Said, Edited)] == ["When do we deploy?", "last"]


async def test_another_bot_is_marked(rig, inbox, room, needs):
    needs("bots")
    await rig.bot_says(room, "Build passed.")
    assert (await inbox.next(Said, text="Build passed.")).from_bot


async def test_votes_arrive_and_other_reactions_do_not(rig, inbox, thread):
    card = await rig.platform.post(thread, Reply("P1", card=True), "card")
    await rig.react(thread, card, "🎉")
    steps = [(APPROVE, False), (APPROVE, True), (APPROVE, False), (REJECT, False)]
    for emoji, removed in steps:
        await rig.react(thread, card, emoji, removed=removed)
        vote = await inbox.next(Reacted)
        assert (vote.emoji, vote.removed) == (emoji, removed)
        assert (vote.channel, vote.message, vote.sender) == (rig.channel, card, rig.alice)


async def test_each_press_of_a_button_is_a_command(rig, inbox, thread, needs):
    needs("buttons")
    buttons = (Button("Approve", "approve P4"), Button("Reject", "reject P4"))
    card = await rig.platform.post(thread, Reply("P4", buttons, card=True), "card")
    for _ in range(2):
        await rig.press(thread, card, "Reject")
        press = await inbox.next(Command)
        assert (press.text, press.sender, press.message) == ("reject P4", rig.alice, card)
        assert Place(press.channel, press.thread) == thread


async def test_a_slash_command_is_answered_privately(rig, inbox, room, needs):
    needs("commands")
    await rig.command(rig.channel, "approve P4")
    command = await inbox.next(Command)
    assert (command.text, command.sender, command.channel) == ("approve P4", rig.alice, rig.channel)
    await rig.platform.whisper(room, rig.alice, Reply("There is no P4"), command.token)
    assert ["There is no P4" in shown.text for shown in await rig.whispers(rig.alice)] == [True]
    assert await rig.posts(room) == []


async def test_every_edit_arrives(rig, inbox, room, needs):
    needs("edits")
    message = await rig.say(room, "Monday")
    await inbox.next(Said)
    for text in ("Tuesday", "Monday"):
        await rig.edit(room, message, text)
        edited = await inbox.next(Edited)
        assert (edited.channel, edited.message, edited.text) == (rig.channel, message, text)
    assert len(inbox.of(Said)) == 1


async def test_a_deletion_arrives(rig, inbox, room, needs):
    needs("deletions")
    message = await rig.say(room, "oops")
    await inbox.next(Said)
    await rig.delete(room, message)
    deleted = await inbox.next(Deleted)
    assert (deleted.channel, deleted.message) == (rig.channel, message)


async def test_a_link_preview_is_neither_a_message_nor_an_edit(rig, inbox, needs):
    needs("previews")
    direct = Place(await rig.direct())
    question = await rig.say(direct, "What is https://example.org/a about?")
    await inbox.next(Said)
    answer = await rig.platform.post(direct, Reply("See https://example.org/b"), "answer")
    await rig.preview(direct, question)
    await rig.preview(direct, answer)
    await caught_up(rig, inbox)
    assert [event.text for event in inbox.of(Said, Edited)] == [
        "What is https://example.org/a about?",
        "last",
    ]


async def test_an_invitation_arrives(rig, inbox, needs):
    needs("invitations")
    channel = await rig.invite_bot()
    assert (await inbox.next(Invited, channel=channel)).inviter in (rig.alice, None)
    assert await rig.platform.channel(channel) is not None


async def test_a_change_of_members_arrives_and_is_read_afresh(rig, inbox, needs):
    needs("membership")
    await rig.platform.channel(rig.channel)
    await rig.remove(rig.bob)
    await inbox.next(ChannelChanged, channel=rig.channel)
    assert rig.bob not in [member.id for member in (await rig.platform.channel(rig.channel)).members]


async def test_a_channel_that_the_bot_lost_is_none(rig, inbox, needs):
    needs("membership")
    await rig.remove(None)
    await inbox.next(ChannelChanged, channel=rig.channel)
    assert await rig.platform.channel(rig.channel) is None


async def test_the_home_page_is_asked_for_and_shown(rig, inbox, needs):
    needs("home")
    await rig.open_home()
    opened = await inbox.next(HomeOpened)
    assert (opened.sender, opened.channel) == (rig.alice, await rig.direct())
    await rig.platform.show_home(rig.alice, Reply("P4 waits for you"))
    assert "P4 waits for you" in await rig.home()


async def test_a_new_connection_is_announced_and_delivers(rig, inbox, needs):
    needs("reconnects")
    await rig.drop_connection()
    await inbox.until(lambda: inbox.connections > 1)
    await caught_up(rig, inbox)
    assert rig.platform.healthy
