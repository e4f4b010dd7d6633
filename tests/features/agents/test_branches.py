from sqlalchemy import Engine, event

from tests.features.agents.paired import pair


async def resets(chat, person, under=None):
    """Says something, and gives the notices that came before the answer."""
    await person.says("@Alex go on", under=under)
    *notices, answer = chat.replies()
    assert "Noted." in answer
    return [notice.text for notice in notices]


async def begin(chat, person):
    thread = await person.says("@Alex about walruses")
    chat.replies()
    return thread


async def test_pairing_reconnecting_and_revoking_reset_nothing(chat):
    thread = await begin(chat, chat.alice)
    daemon = await pair(chat, chat.alice, "feature")
    assert not await resets(chat, chat.alice, thread)
    assert chat.read(lambda tx: tx.sessions.get(1)).branch == "feature"

    await daemon.disconnect()
    assert not await resets(chat, chat.alice, thread)
    # Started again on a detached head.
    await daemon.connect("", started=True)
    await daemon.switch("other")
    await daemon.switch("feature")
    assert not await resets(chat, chat.alice, thread)
    await chat.alice.types("/minutebook revoke 1")
    chat.reply()
    assert not await resets(chat, chat.alice, thread)
    assert "walruses" in chat.model.prompt


async def test_people_on_different_branches_share_a_thread_in_peace(chat):
    await pair(chat, chat.alice, "hers")
    his = await pair(chat, chat.bob, "his")
    thread = await begin(chat, chat.alice)
    await his.switch("his-next")

    for person in (chat.bob, chat.alice, chat.carol, chat.bob, chat.alice):
        assert not await resets(chat, person, thread)
    assert "walruses" in chat.model.prompt

    await his.switch("his-last")
    assert len(await resets(chat, chat.bob, thread)) == 1
    for person in (chat.alice, chat.bob, chat.alice):
        assert not await resets(chat, person, thread)


async def test_worktrees_do_not_take_turns(chat):
    first, second = await pair(chat, chat.alice, "one"), await pair(chat, chat.alice, "two")
    thread = await begin(chat, chat.alice)

    for daemon, branch in [(first, "one"), (second, "two"), (first, "one")]:
        await daemon.disconnect()
        await daemon.connect(branch)
        assert not await resets(chat, chat.alice, thread)

    await first.switch("three")
    assert await resets(chat, chat.alice, thread) == ["You are on the branch three now, so this is a fresh session."]
    await chat.alice.dm.says("run: true")
    chat.reply()
    assert (len(await first.collect()), len(await second.collect())) == (1, 0)


async def test_nothing_carries_over_a_switch(chat):
    daemon = await pair(chat, chat.alice)
    await begin(chat, chat.alice)
    await daemon.switch("feature")

    assert len(await resets(chat, chat.alice)) == 1
    assert "walruses" not in chat.model.prompt
    assert not await resets(chat, chat.alice)


async def test_a_fresh_session_is_on_the_speakers_branch(chat):
    daemon = await pair(chat, chat.alice)
    await chat.alice.dm.says("new")
    chat.reply()
    assert not await resets(chat, chat.alice.dm)
    await daemon.switch("feature")
    assert len(await resets(chat, chat.alice.dm)) == 1


async def test_a_turn_makes_no_query_about_daemons_for_someone_without_one(chat):
    await pair(chat, chat.alice)
    statements = []

    def record(connection, cursor, statement, *rest):
        statements.append(statement)

    async def looks_for_one(person):
        statements.clear()
        await begin(chat, person)
        return any(f"FROM {table}" in each for each in statements for table in ("daemons", "tokens", "runs"))

    event.listen(Engine, "before_cursor_execute", record)
    try:
        assert (await looks_for_one(chat.alice), await looks_for_one(chat.bob)) == (True, False)
    finally:
        event.remove(Engine, "before_cursor_execute", record)
    assert "run:" not in chat.model.prompt
