"""Reactions other than votes, and long rows of buttons."""

from minutebook.bot.events import NODS, NUMBERS, PIN, REACTIONS, Command, Reacted
from minutebook.bot.reply import Button, Reply


async def test_each_reaction_arrives_and_is_read_as_the_core_spells_it(rig, inbox, thread):
    card = await rig.platform.post(thread, Reply("Q1", card=True), "card")
    for emoji in REACTIONS:
        await rig.react(thread, card, "👍🏽" if emoji == "👍" else emoji)
        reacted = await inbox.next(Reacted)
        assert (reacted.emoji, reacted.on_own) == (emoji, True)
    await rig.react(thread, card, NUMBERS[1], removed=True)
    await inbox.next(Reacted, emoji=NUMBERS[1], removed=True)
    found = {emoji: who for emoji, who in (await rig.platform.reactions(thread, card)).items() if who}
    assert found == {emoji: {rig.alice} for emoji in REACTIONS if emoji != NUMBERS[1]}


async def test_on_a_persons_message_a_pin_arrives_and_a_nod_or_a_number_does_not(rig, inbox, room):
    message = await rig.say(room, "Tuesdays it is.", by=rig.bob)
    for emoji in (*NODS, NUMBERS[0], PIN):
        await rig.react(room, message, emoji)
    pin = await inbox.next(Reacted, emoji=PIN)
    assert (inbox.of(Reacted), pin.message, pin.on_own) == ([pin], message, False)


async def test_twenty_five_buttons_are_drawn_and_the_last_can_be_pressed(rig, inbox, thread, needs):
    needs("buttons")
    buttons = tuple(Button(f"Approve P{number}", f"approve P{number} ".ljust(90, "x")) for number in range(1, 26))
    parts = rig.platform.parts(Reply("Waiting for you", buttons, card=True))
    [card] = [await rig.platform.post(thread, part, "card") for part in parts]
    assert (await rig.posts(thread))[0].buttons == tuple(button.label for button in buttons)
    await rig.press(thread, card, "Approve P25")
    assert (await inbox.next(Command)).text == buttons[-1].command


async def test_no_buttons_keep_a_message_from_being_posted(rig, thread):
    buttons = [Button("选项" * 60, "pick Q1 " + "x" * 120), *[Button("Approve", "approve P1")] * 30]
    await rig.platform.post(thread, Reply("Waiting for you", tuple(buttons)), "digest")
    assert ["Waiting for you" in shown.text for shown in await rig.posts(thread)] == [True]
