import pytest

from minutebook.bot.features.agents.actions import tokens
from minutebook.bot.features.agents.reads import BadToken, access_bearer
from minutebook.bot.ports.platform import Unavailable
from minutebook.storage.records.tokens import Use
from tests.kit.daemons import SECRET, set_listener


async def secret_for(chat, person, command="token mcp"):
    set_listener(chat)
    await person.dm.says(command)
    return SECRET.search(chat.private(person).text)[0]


def bearer(chat, secret, use=Use.MCP):
    try:
        return chat.read(lambda tx: access_bearer(tx, secret, use)).agent.name
    except BadToken:
        return None


@pytest.mark.sqlite_only
async def test_a_token_stands_for_its_owner_in_one_use_and_is_stored_nowhere(chat):
    secret = await secret_for(chat, chat.alice)

    assert bearer(chat, secret) == "Alice's agent"
    assert not bearer(chat, secret, Use.DAEMON)
    assert not bearer(chat, secret.replace("mbm", "mbd"), Use.DAEMON)
    assert not chat.on_disk(secret[4:])


async def test_tokens_need_the_listener_and_a_direct_message(chat):
    await chat.alice.dm.says("token mcp")
    assert "MINUTEBOOK_LISTEN" in chat.reply()
    set_listener(chat)
    await chat.alice.says("@Alex token mcp")
    await chat.alice.types("/minutebook daemon pair")

    assert ["only in a direct message" in sent for sent in chat.replies()] == [True, True]
    assert not chat.read(lambda tx: tx.tokens.where())


async def test_only_its_owner_lists_and_revokes_a_token(chat):
    secret = await secret_for(chat, chat.bob, "token mcp editor")
    await chat.alice.says("@Alex tokens")
    assert "You have no tokens" in chat.private(chat.alice)
    await chat.alice.says("@Alex revoke 1")
    assert "You have no token 1" in chat.private(chat.alice)
    assert bearer(chat, secret)

    await chat.bob.says("@Alex tokens")
    assert "1 MCP (editor)" in chat.private(chat.bob)
    await chat.bob.says("@Alex revoke 1")
    chat.private(chat.bob)
    assert not bearer(chat, secret)


@pytest.mark.sqlite_only
async def test_a_pasted_token_is_revoked_and_not_stored(chat):
    secret = await secret_for(chat, chat.alice)
    await chat.bob.says(f"@Alex what is {secret}?")

    (notice,) = [sent for sent in chat.replies() if "revoked" in sent]
    assert notice.place.channel == "dm-alice"
    assert not bearer(chat, secret)
    assert secret not in chat.model.prompt
    assert not chat.on_disk(secret[4:])


async def test_forget_me_takes_the_tokens(chat):
    secret = await secret_for(chat, chat.alice)
    await chat.alice.dm.says("forget me")
    chat.reply()

    assert not bearer(chat, secret)


async def test_a_pairing_code_works_once_and_not_for_long(chat):
    code = await secret_for(chat, chat.alice, "daemon pair")
    assert not bearer(chat, code, Use.DAEMON)
    assert bearer(chat, await chat.store.write(tokens.pair, code, "laptop"), Use.DAEMON)
    await chat.app.settle()
    chat.reply()
    assert not bearer(chat, code, Use.PAIRING)

    code = await secret_for(chat, chat.alice, "daemon pair")
    await chat.wait("11m")
    assert not bearer(chat, code, Use.PAIRING)


@pytest.mark.sqlite_only
async def test_a_token_that_could_not_be_sent_waits_in_no_queue(chat):
    set_listener(chat)
    chat.platform.fail("whisper", Unavailable("rate limit", unsure=False))
    await chat.alice.dm.says("token mcp")
    assert not chat.on_disk("mbm_")

    await chat.wait("1m")
    assert bearer(chat, SECRET.search(chat.reply().text)[0])
