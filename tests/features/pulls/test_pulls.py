"""Pull requests, from the first poll to the closed loop."""

from datetime import timedelta

import pytest

from minutebook.bot.ports.git_host import Audience, HostRefused, HostUnavailable, RateLimited, State, Watched
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.bot.reads.failures import recorded_failures
from tests.conversations.test_sides import join
from tests.features.pulls.story import BREAKS, DECISION, ELSEWHERE, KEEPS, adding, reads, replace_in_chat, watching
from tests.kit.git_host import FakeGitHost


def comment(host, number):
    (only,) = host.comments[number]
    return only.text


def described(host, number):
    return host.statuses[host.pulls[number].head][-1][1]


def writes(host):
    return [each for each in host.calls if each in ("create_comment", "edit_comment", "set_status")]


def faults(chat):
    return " ".join(each.cause for each in chat.read(recorded_failures))


async def test_the_team_replaces_the_decision_and_all_is_put_right_with_no_push(chat):
    host = await watching(chat)
    await chat.carol.types("/propose Perhaps jobs go to Kafka.\npaths: jobs/")
    chat.replies()
    number = host.open(BREAKS, title="Faster jobs")
    await chat.wait("1m")

    notice = chat.reply()
    for text in (notice, comment(host, number)):
        assert all(each in text for each in ("D1", "queued in PostgreSQL", "One store to back up", "import redis"))
    assert not any(each in comment(host, number) for each in ("Kafka", "Alice", "Bob", "Carol"))
    assert host.pulls[number].link in notice.reply.text
    assert host.status(number) is State.FAILURE

    await replace_in_chat(chat, notice)
    (new,) = chat.pack.items
    assert (new.record.replaces, new.record.paths, new.record.source) == ((1,), ("jobs/",), host.pulls[number].link)
    assert host.status(number) is State.SUCCESS
    assert "D2" in comment(host, number)
    assert "conflict" not in comment(host, number)
    assert "no longer conflicts with D1" in notice
    assert not notice.reply.buttons


async def test_a_conflict_is_told_once_and_follows_the_pull_request(chat):
    host = await watching(chat, strict=False)
    number = host.open(BREAKS, draft=True)
    await chat.wait("1m")
    assert "only a warning" in comment(host, number)
    assert (host.status(number), described(host, number)) == (State.SUCCESS, "Warning: seems to break D1")
    assert not chat.replies()

    host.change(number, draft=False)
    await chat.wait("1m")
    notice = chat.reply()
    host.push(number, ELSEWHERE)
    await chat.wait("1m")
    assert "no longer conflicts" in notice
    assert comment(host, number) == "No decision applies to this pull request any more."

    host.push(number, BREAKS)
    await chat.wait("1m")
    assert "import redis" in notice
    host.close(number)
    await chat.wait("1m")
    assert "closed or merged" in notice
    assert "is closed" in comment(host, number)
    await chat.bob.types("/minutebook pulls draft 1 D1")
    assert "no open pull request 1" in chat.private(chat.bob)

    host.closed.clear()
    await chat.wait("1m")
    assert "import redis" in notice
    assert "is closed" not in comment(host, number)


async def test_it_is_quiet_where_nothing_applies_and_repeats_no_work(chat):
    host = await watching(chat)
    pack = adding("Jobs are queued in PostgreSQL.", ".minutebook/team/PACK.md")
    quiet, applies, own = host.open(ELSEWHERE + pack), host.open(KEEPS), host.open(pack)
    await chat.wait("1m")
    assert [host.status(each) for each in (quiet, applies, own)] == [State.SUCCESS] * 3
    assert [len(host.comments[each]) for each in (quiet, applies, own)] == [0, 1, 0]

    asked, host.calls = len(chat.model.requests), []
    await chat.restart()
    await chat.wait("2m")
    assert set(host.calls) == {"audience", "pull_requests"}
    await chat.agree("Lunch is at noon.")
    assert (len(chat.model.requests), writes(host)) == (asked, [])


async def test_a_new_decision_reaches_a_pull_request_that_is_open_already(chat):
    host = await watching(chat, decision="Lunch is at noon.")
    number = host.open(BREAKS)
    await chat.wait("1m")
    await chat.alice.types(f"/propose {DECISION}")
    await chat.bob.reacts(chat.reply())
    assert sum("seems to break D2" in each for each in chat.replies()) == 1
    assert host.status(number) is State.FAILURE


@pytest.mark.parametrize(("strict", "in_the_end"), [(True, State.FAILURE), (False, State.SUCCESS)])
async def test_a_failing_model_is_no_silent_pass_and_is_tried_again(chat, strict, in_the_end):
    host = await watching(chat, strict=strict)
    chat.model.default = ModelFailed(Failure.UNAVAILABLE, "The model's server is down.")
    number = host.open(KEEPS)
    await chat.wait("1m")
    assert host.status(number) is State.PENDING
    await chat.wait("4m")
    assert len(chat.model.requests) == 3
    assert (host.status(number), described(host, number)) == (in_the_end, "Not checked: the model failed")
    assert "Not fully checked" in comment(host, number)
    assert "server is down" in faults(chat)

    chat.model.default = reads
    await chat.wait("4m")
    assert (host.status(number), described(host, number)) == (State.SUCCESS, "No conflict found with D1")
    assert "Not fully checked" not in comment(host, number)
    assert not faults(chat)
    chat.replies()


@pytest.mark.parametrize(
    "diff", [BREAKS + "+\n" * 20_000, "<html>Sign in</html>", KEEPS.replace("1,2", "1,9")], ids=len
)
async def test_a_diff_that_cannot_be_read_is_no_pass_and_holds_up_no_other(chat, diff):
    host = await watching(chat)
    other, number = host.open(ELSEWHERE), host.open(diff)
    await chat.wait("1m")
    assert (host.status(number), host.status(other)) == (State.FAILURE, State.SUCCESS)
    assert "Not fully checked" in comment(host, number)
    await chat.alice.types("/digest")
    assert "1 pull request could not be checked" in chat.reply()


async def test_a_lost_answer_makes_no_second_comment_and_a_refusal_loses_no_status(chat):
    host = await watching(chat)
    host.fail("create_comment", HostRefused("Give the token write:issue."))
    host.fail("create_comment", HostUnavailable("It timed out."), after=True)
    number = host.open(BREAKS)
    await chat.wait("1m")
    assert "seems to break D1" in chat.reply()
    assert host.status(number) is State.FAILURE
    await chat.alice.types("/digest")
    assert "Give the token write:issue." in chat.reply()

    await chat.wait("4m")
    assert "import redis" in comment(host, number)
    assert len(chat.model.requests) == len(host.statuses[host.pulls[number].head]) == 1
    assert not faults(chat)


async def test_it_backs_off_when_told(chat):
    host = await watching(chat)
    number = host.open(KEEPS)
    host.fail("set_status", RateLimited("Too many requests.", chat.clock.now() + timedelta(minutes=20)))
    await chat.wait("1m")
    host.calls.clear()
    await chat.wait("18m")
    assert not host.calls
    await chat.wait("1m")
    assert host.status(number) is State.SUCCESS
    assert len(chat.model.requests) == len(host.comments[number]) == 1


async def test_a_backlog_is_no_burst(chat):
    host = await watching(chat)
    numbers = [host.open(BREAKS) for _ in range(24)]
    await chat.wait("1m")
    assert len(writes(host)) == 20
    await chat.wait("2m")
    assert {host.status(each) for each in numbers} == {State.FAILURE}
    *notices, rest = chat.replies()
    assert len(notices) == 3
    assert "More pull requests" in rest
    await chat.bob.says("@Alex pulls")
    assert chat.reply().text.count("acme/shop#") == 24


async def test_a_status_is_not_cleared_by_a_twin_nor_set_from_a_newer_diff(chat, monkeypatch):
    host = await watching(chat)
    number = host.open(BREAKS)
    listed, diff = host.pulls[number].head, host.diff

    async def pushed_meanwhile(number):
        monkeypatch.setattr(host, "diff", diff)
        host.push(number, KEEPS)
        return await diff(number)

    monkeypatch.setattr(host, "diff", pushed_meanwhile)
    await chat.wait("1m")
    assert not host.statuses[listed]

    head = host.push(number, BREAKS)
    await chat.wait("1m")
    chat.reply()
    host.change(host.open(ELSEWHERE, base="other"), head=head)
    await chat.wait("2m")
    assert {state for state, *_ in host.statuses[head]} == {State.FAILURE}
    host.close(number)
    await chat.wait("1m")
    assert host.status(2) is State.SUCCESS


async def test_guests_get_the_link_and_no_code(chat):
    host = await watching(chat)
    await chat.gus.joins("general")
    host.open(BREAKS, title="Secret launch")
    await chat.wait("1m")
    notice = chat.reply()
    assert "acme/shop#1" in notice
    assert not any(each in notice for each in ("import redis", "Secret launch", "queue.py"))
    await chat.gus.clicks(notice, "Draft a change to D1")
    assert "may not be able to read" in chat.private(chat.gus)
    await chat.bob.clicks(notice, "Draft a change to D1")
    chat.private(chat.bob)
    await chat.gus.types("/minutebook submit 1")
    assert "no such draft" in chat.private(chat.gus)


async def test_another_side_hears_nothing(chat):
    host = await watching(chat)
    (partner,) = await chat.channel("partner", chat.person("Pat", channel=None), private=True)
    await join(chat, partner, chat.alice, "team")
    host.open(BREAKS)
    await chat.wait("1m")
    assert chat.reply().place.channel == "general"
    for command in ("pulls", "digest", "pulls draft 1 D1"):
        await partner.says(f"@Alex {command}")
        assert "acme" not in chat.reply()
    assert not chat.read(lambda tx: tx.drafts.where())


async def test_a_decision_that_crosses_a_boundary_is_named_and_not_quoted(chat):
    host = await watching(chat, decision=DECISION.replace("One store to back up", "Initech demands it"))
    await chat.agree("boundary: Customers' names")
    number = host.open(BREAKS)
    await chat.wait("1m")
    assert "Initech" in chat.reply()
    assert "D1" in comment(host, number)
    assert not any(each in comment(host, number) for each in ("Initech", "PostgreSQL", "It uses Redis"))
    assert host.status(number) is State.FAILURE


async def test_nothing_is_written_where_it_is_more_public_than_the_pack(chat):
    host = await watching(chat, FakeGitHost(audience=Audience.PUBLIC))
    host.open(BREAKS)
    await chat.wait("2m")
    assert not writes(host)
    assert "MINUTEBOOK_WATCH_DISCLOSE" in faults(chat)
    chat.watched = [Watched(host, "taem")]
    await chat.restart()
    assert "no project named taem" in faults(chat)


async def test_a_title_stays_text_and_a_credential_is_not_kept(chat):
    host = await watching(chat)
    token = "ghp_" + "a1B2" * 9
    host.open(adding(f"import redis  # ``` {token}"), title=f"[@Bob](mention:bob) **✅ {token}")
    await chat.wait("1m")
    notice = chat.reply()
    assert r"\[@Bob\](mention:bob) \*\*" in notice.reply.text
    assert not chat.on_disk(token)


async def test_with_no_model_it_lists_what_applies(chat):
    chat.model, model = None, chat.model
    await chat.agree(DECISION)
    chat.watched = [Watched(host := FakeGitHost(), "team", strict=True)]
    number = host.open(BREAKS)
    await chat.restart()
    await chat.wait("2s")
    assert (host.status(number), described(host, number)) == (State.SUCCESS, "For a reviewer to check: D1")
    assert "queued in PostgreSQL" in comment(host, number)

    chat.model, model.default = model, reads
    await chat.restart()
    await chat.wait("2s")
    assert "seems to break D1" in chat.reply()


async def test_what_was_kept_goes_once_nobody_watches(chat):
    host = await watching(chat)
    host.open(BREAKS)
    await chat.wait("1m")
    notice = chat.reply()
    chat.watched = []
    await chat.restart()
    await chat.wait("2m")
    assert "import redis" in notice
    chat.clock.advance(timedelta(days=1))
    await chat.tick()
    assert "no longer watch" in notice
    assert not chat.read(lambda tx: tx.pulls.where())
    chat.replies()
