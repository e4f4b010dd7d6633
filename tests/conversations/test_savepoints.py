"""A command that is refused leaves running jobs alone, whatever it had cancelled first."""

from minutebook.bot import hooks
from minutebook.bot.actions.sessions import cancel_turns, open_turns
from minutebook.bot.reply import Refused, Reply


async def test_an_answer_being_written_is_not_begun_again(chat, monkeypatch):
    def cancel_and_refuse(call, text, changes):
        cancel_turns(call.tx, open_turns(call.tx))
        raise Refused(Reply("Not now."))

    monkeypatch.setattr(hooks, "proposing", [cancel_and_refuse])
    held = chat.model.hold("Quinces.")
    await chat.alice.says("@Alex Which fruit?", wait=False)
    await held.asked.wait()
    await chat.bob.types("/propose Buy a kettle.", wait=False)
    assert "Not now" in chat.private(chat.bob)
    held.release.set()
    await chat.tick()
    assert ("Quinces." in chat.reply(), len(chat.model.requests)) == (True, 1)
