from minutebook.bot.actions.direct import write_to
from minutebook.bot.ports.platform import Unavailable
from minutebook.bot.reply import Reply

INSTEAD = (None, Reply("Bob, there is something for you."))


async def write(chat, *texts, **how):
    await chat.bob.says("hello, all")

    def action(tx):
        account, general = tx.accounts.find(external_id="bob"), tx.channels.find(external_id="general")
        for text in texts:
            write_to(tx, account, Reply(text), beside=general, **how)

    await chat.store.write(action)
    await chat.tick()


async def test_writing_again_under_a_key_edits_the_direct_message(chat):
    await write(chat, "First.", "Second.", key="k")
    await write(chat, "Third.", key="k", update=True)
    assert [each.text for each in chat.notices(chat.bob)] == ["Third."]


async def test_an_update_opens_no_direct_channel(chat):
    await write(chat, "Changed.", key="k", update=True, otherwise=INSTEAD)
    assert "dm-bob" not in chat.platform.rooms


async def test_a_closed_direct_channel_falls_back_once(chat):
    chat.platform.closed.add("bob")
    await write(chat, "First.", "Second.", key="k", otherwise=INSTEAD)
    assert chat.reply().text == "Bob, there is something for you."
    assert not chat.notices(chat.bob)


async def test_a_direct_message_whose_answer_was_lost_is_sent_once(chat):
    chat.platform.fail("direct", Unavailable("timed out"), after=True)
    chat.platform.fail("post", Unavailable("timed out"), after=True)
    await write(chat, "First.", otherwise=INSTEAD)
    for _ in range(3):
        await chat.wait("1m")
    assert [each.text for each in chat.notices(chat.bob)] == ["First."]
