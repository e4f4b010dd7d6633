"""Expiry, the judge, working notes, the commit listener and retention."""

from minutebook.adapters.cli.project_work import connect
from minutebook.storage.records.blackboard import Source, Type
from tests.kit.listener import board, finding, settle_on_postgres, skip
from tests.repository.team import Team


async def test_observations_last_a_day_and_candidates_a_week_and_leave_one_summary(chat, small):
    await chat.agree("We deploy on Tuesdays.")
    await settle_on_postgres(chat, chat.alice, chat.bob)
    small.hears["staging"] = finding("The staging server is down.", "observation")
    outage = await chat.carol.says("The staging server is down, says the pager.")
    await skip(chat)
    offer = chat.reply()

    await skip(chat, hours=23)
    assert {each.type for each in board(chat)} == {Type.OBSERVATION, Type.CANDIDATE}
    await skip(chat, hours=1)
    assert {each.type for each in board(chat)} == {Type.SUMMARY, Type.CANDIDATE}
    await skip(chat, days=6)
    (summary,) = board(chat)
    assert summary.text == "The staging server is down.\nSeemed settled: The billing service will use Postgres."
    assert not offer.deleted
    assert len(chat.pack.items) == 1

    await chat.bob.says("@Alex what was wrong with staging?")
    chat.reply()
    assert "(#general, 2027-03-01) The staging server is down." in chat.model.prompt
    await chat.carol.deletes(outage)
    assert not board(chat)
    assert not chat.on_disk("staging server")


async def test_a_summary_expires_too(chat, small):
    small.hears["staging"] = finding("The staging server is down.", "observation")
    await chat.carol.says("The staging server is down, says the pager.")
    await skip(chat)
    await skip(chat, days=89)
    assert board(chat)
    await skip(chat, days=1)
    assert not board(chat)


async def test_every_fifty_messages_the_judge_removes_opinions_and_logs_it(chat, small):
    for text in ("Bob's reviews tend to be sloppy.", "Carol owns the release checklist."):
        small.hears[text] = finding(text, "observation")
        await chat.bob.says("Hm.", under=await chat.alice.says(text))
    for _ in range(45):
        await chat.bob.says("ok")
    await skip(chat)
    assert len(board(chat)) == 2

    await chat.bob.says("ok")
    await skip(chat)
    assert [(each.text, each.judged) for each in board(chat)] == [("Carol owns the release checklist.", True)]
    (logged,) = chat.read(lambda tx: tx.events.where(name="BlackboardJudged"))
    assert logged.details == {"read": 2, "removed": 1}


async def test_a_long_session_keeps_working_notes_for_itself_until_new(chat, small):
    alice, note = chat.alice.dm, "(earlier in this conversation, 2027-03-01) The venue is Quayside Hall"
    small.hears["Quayside"] = finding("The venue is Quayside Hall.")
    await alice.says("The venue for our spring offsite is Quayside Hall.")
    for number in range(19):
        await alice.says(f"Item {number}")
    await skip(chat)
    assert [each.source for each in board(chat)] == [Source.SESSION]

    await alice.says("Where is it?")
    assert note in chat.model.prompt
    for elsewhere in (chat.alice, chat.bob.dm):
        await elsewhere.says("@Alex which venue is it?")
        assert "Quayside" not in chat.model.prompt
    await skip(chat, days=1)
    assert [each.type for each in board(chat)] == [Type.SUMMARY]
    await alice.says("Where is it?")
    assert note in chat.model.prompt
    await alice.says("new")
    await alice.says("Where is it?")
    assert note not in chat.model.prompt
    chat.replies()


async def test_commits_reach_the_blackboard_without_a_model_but_not_a_guest(chat, tmp_path):
    team = Team(tmp_path)
    team.commit({"code.py": "1"}, "Begin")
    await connect(chat.store, chat.options, chat.home / "repos", "team", str(team.origin))
    await chat.tick()
    tip = team.commit({"code.py": "2"}, "Cache the invoice totals, with password=Zk29sLq0pw")
    await skip(chat, hours=1)

    (heard,) = board(chat)
    assert (heard.source, heard.type, heard.commits) == (Source.COMMIT, Type.OBSERVATION, (tip,))
    assert heard.text == "Dana committed: Cache the invoice totals, with password=[credential removed]"
    for person, told in ((chat.bob.dm, True), (chat.gus.dm, False), (chat.bob, False)):
        await person.says("@Alex what changed in the invoice totals?")
        chat.reply()
        assert ("Dana committed" in chat.model.prompt) is told


async def test_retention_deletes_old_talk_and_nothing_else(chat, monkeypatch):
    monkeypatch.setattr("minutebook.bot.actions.forgetting._PRUNED_AT_ONCE", 2)
    await chat.alice.types("/digest off")
    await chat.alice.types("/remember I like wombats")
    chat.replies()
    await chat.agree("We deploy on Tuesdays.")
    for number in range(5):
        await chat.bob.says(f"An old quokka, number {number}")
    await chat.restart(retention="30d")
    await skip(chat, days=29)
    await chat.bob.says("A new numbat")
    assert chat.on_disk("quokka")

    await skip(chat, days=1, hours=1)
    assert not chat.on_disk("quokka")
    assert chat.read(lambda tx: [each.text for each in (*tx.messages.where(), *tx.notes.where())]) == [
        "A new numbat",
        "I like wombats",
    ]
    assert len(chat.pack.items) == 1


async def test_retention_takes_old_threads_sessions_and_posts_but_no_card(chat):
    await chat.restart(retention="2d")
    await chat.alice.types("/digest off")
    old = await chat.alice.says("@Alex hello")
    await chat.bob.says("Only talk.")
    chat.replies()
    await chat.alice.types("/propose We deploy on Tuesdays.")
    card = chat.reply()
    await skip(chat, days=3)
    await chat.carol.says("@Alex good morning")
    chat.reply()
    await skip(chat, hours=1)

    assert chat.read(lambda tx: (tx.threads.count(), tx.sessions.count(), tx.posts.count())) == (1, 1, 2)
    await chat.bob.reacts(card)
    assert "The pack is now" in chat.reply()
    await chat.alice.says("@Alex and now?", under=old)
    assert chat.reply().text == "Noted."


async def test_retention_brings_nothing_back_from_before_a_fresh_start(chat):
    await chat.restart(retention="2d")
    old = await chat.alice.says("@Alex my locker is xyzzy")
    await chat.alice.says("@Alex new", under=old)
    await skip(chat, days=3)
    assert chat.read(lambda tx: tx.sessions.count()) == 1
    await chat.alice.says("@Alex and now?", under=old)
    chat.replies()

    assert "xyzzy" not in chat.model.prompt
