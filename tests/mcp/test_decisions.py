"""An agent meets the team's decisions, and asks it once. The clone holds what a real bot committed."""

from functools import partial

import pytest

from minutebook.adapters.mcp.live import run_for
from minutebook.adapters.mcp.start import clone_around
from minutebook.bot.workers.recalling import meaning_of
from tests.conversations.test_sides import join
from tests.features.agents.test_tokens import secret_for
from tests.mcp.agent import Agent
from tests.mcp.test_rights import agent_of, heard
from tests.search.test_decisions import Topics, embed_with

QUEUE = """We use Postgres for the job queue.
why: one less system to run
instead of: SQS (lock-in); Redis streams
paths: src/queue/**, deploy/queue.yml"""
ASKED = "How long do we keep audit logs?"


@pytest.fixture
def pull(chat, tmp_path):
    """Brings the clone up to date, and gives an agent in it."""
    root = tmp_path / "checkout"

    def pull(name="Kim"):
        for path in chat.git("ls-tree", "-r", "--name-only", "HEAD").split():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(chat.git("show", f"HEAD:{path}").rstrip("\n") + "\n")
        return Agent(clone_around(root, None, name).run)

    return pull


def ids(result):
    return [each["id"] for each in result["decisions"]]


async def test_decisions_are_found_and_a_draft_against_one_is_warned_in_both_modes(chat, pull):
    await chat.agree(QUEUE)
    await chat.agree("We deploy on Tuesdays.")
    await chat.agree("Releases go out daily.\nreplaces: D2")
    for agent in (await agent_of(chat, chat.carol), pull()):
        [found] = (await agent("search_decisions", query="redis"))["decisions"]
        assert (found["id"], found["status"], found["why"]) == ("D1", "stands", "one less system to run")
        assert found["instead_of"] == ["SQS (lock-in)", "Redis streams"]
        old, new = (await agent("search_decisions", query="When do we deploy?", limit=1))["decisions"]
        assert (old["status"], old["replaced_by"], new["replaces"]) == ("replaced", ["D3"], ["D2"])
        assert ids(await agent("search_decisions", query="holidays")) == []
        assert "empty" in await agent.refused("search_decisions", query=" ")

        for text in ("use Redis streams", "Background work goes through Redis."):
            assert "D1 rejected what your draft names: Redis streams" in await agent("draft_proposal", text=text)
        assert "Instead of: SQS (lock-in); Redis streams" in await agent("draft_proposal", text="redis is our broker")
        assert "bear on" not in await agent("draft_proposal", text="Use Redis streams.\nreplaces: D1")
        for text in ("We lock the office at night.", "Logs are written as streams of JSON."):
            assert "D1" not in await agent("draft_proposal", text=text)
    await heard(chat)


async def test_a_plan_paths_a_diff_and_a_claim_meet_their_decisions_in_both_modes(chat, pull):
    await chat.agree(QUEUE)
    await chat.agree("We deploy on Tuesdays.")
    for agent in (await agent_of(chat, chat.carol), pull()):
        [found] = (await agent("check_change", plan="Send the emails through Redis."))["decisions"]
        assert (found["id"], found["plan_names_rejected"]) == ("D1", ["Redis streams"])
        diff = "--- a/{0}\n+++ b/{0}\n@@ -0,0 +1 @@\n+import redis\n"
        [found] = (await agent("check_change", diff=diff.format("src/queue/run.py")))["decisions"]
        assert (found["files"], found["why"]) == (["src/queue/run.py"], "one less system to run")
        own = await agent("check_change", diff=diff.format(".minutebook/team/PACK.md"))
        assert (ids(own), own["nearby"]) == ([], [])
        elsewhere = await agent("check_change", diff=diff.format("web/cache.py"))
        assert (ids(elsewhere), [each["id"] for each in elsewhere["nearby"]]) == ([], ["D1"])
        for path in ("src", "src/queue", "./src/queue/run.py", "deploy/*.yml"):
            assert ids(await agent("check_change", paths=path)) == ["D1"], path
            assert ids(await agent("claim_paths", paths=path)) == ["D1"], path
        for path in ("src/web", "src/queue.md", "docs/*.md"):
            assert ids(await agent("claim_paths", paths=path)) == [], path
        assert ids(await agent("check_change", plan="Fix a typo in the footer.")) == []
        assert "nothing to check" in await agent.refused("check_change")
        assert "not a unified diff" in await agent.refused("check_change", diff="use Redis")
        assert "from the root" in await agent.refused("check_change", paths="/home/kim/src/queue")
    await heard(chat)


async def test_the_team_is_asked_once_and_only_an_approved_answer_is_given(chat, pull):
    await chat.agree("We keep meetings short.")
    first, second = await agent_of(chat, chat.carol), await agent_of(chat, chat.bob)
    weak = await first("ask_team", question=ASKED)
    assert (weak["status"], ids(weak), "answer" in weak) == ("check_these", ["D1"], False)
    assert not await heard(chat)

    assert (await first("ask_team", question=ASKED, none_of_these=True))["status"] == "drafted"
    draft = (await heard(chat))[-1]
    assert ASKED in draft
    other_words = "What is the retention period for the security trail?"
    assert (await second("ask_team", question=other_words))["questions"] == [{"status": "drafted", "question": ASKED}]
    assert (await second("ask_team", question=ASKED.lower(), none_of_these=True))["status"] == "drafted"
    assert not await heard(chat)

    await chat.carol.dm.says("submit")
    await heard(chat)
    assert (await second("ask_team", question=ASKED))["id"] == "Q1"
    await chat.alice.types("/propose answer Q1: They are deleted after 400 days.")
    card = chat.reply()
    waiting = await second("ask_team", question=ASKED)
    assert (waiting["status"], waiting["unapproved_answers"]) == ("open", ["P2"])
    assert "400" not in str([waiting, await second("ask_team", question=other_words)])
    assert (await pull()("ask_team", question=ASKED))["status"] == "open"

    await chat.bob.reacts(card)
    await heard(chat)
    for agent in (second, pull()):
        answered = await agent("ask_team", question=ASKED)
        assert (answered["status"], answered["answer"][0]["text"]) == ("answered", "They are deleted after 400 days.")
        assert (await agent("ask_team", question=other_words))["questions"][0]["answer"] == answered["answer"]
    assert not await heard(chat)

    await chat.agree("A year is enough.\nreplaces: D2")
    assert [each["id"] for each in (await second("ask_team", question="q1"))["answer"]] == ["D3"]
    await chat.agree("remove D3")
    assert (await second("ask_team", question=ASKED))["status"] == "closed"
    assert "no Q7" in await second.refused("ask_team", question="Q7")
    assert (await second("ask_team", question=ASKED, none_of_these=True))["status"] == "drafted"
    assert ASKED in (await heard(chat))[-1]


async def test_agents_in_one_clone_share_a_drafted_question(chat, pull, tmp_path):
    await chat.agree("We deploy on Tuesdays.")
    drafted = await pull()("ask_team", question=ASKED)
    assert (await pull("Lee")("ask_team", question="Retention?"))["questions"][0]["question"] == ASKED
    assert (await pull("Lee")("ask_team", question=ASKED.upper()))["status"] == "drafted"
    assert len([*tmp_path.glob("checkout/.minutebook/team/drafts/*")]) == 1

    await chat.agree(drafted["next"].splitlines()[-1].strip().removeprefix("/propose "))
    [question] = (await pull("Lee")("ask_team", question="Retention?"))["questions"]
    assert question == {"status": "open", "id": "Q1", "question": ASKED}


async def test_a_persons_other_drafts_stay_private(chat):
    await chat.agree("We deploy on Tuesdays.")
    first, second = await agent_of(chat, chat.carol), await agent_of(chat, chat.bob)
    await first("draft_proposal", text="question: Should Bob leave?")
    assert "Bob leave" in str(await first("ask_team", question="Who goes?"))
    assert "Bob leave" not in str(await second("ask_team", question="Who goes?"))
    await heard(chat)


async def test_an_unsent_question_does_not_cross_to_another_side(chat):
    alice, bob = await chat.channel("agency", chat.alice, chat.bob, private=True)
    cleo, dan = await chat.channel("client", *(chat.person(n, channel=None) for n in ("Cleo", "Dan")), private=True)
    await chat.agree("We deploy on Tuesdays.", alice, bob)
    await chat.agree("We pay monthly.", cleo, dan)
    await join(chat, cleo, alice)
    for person in (alice, cleo):
        await person.types("/pack")
    chat.replies()
    ours, theirs = await agent_of(chat, alice), await agent_of(chat, cleo)
    assert "Tuesdays" in await theirs("read_pack")
    await ours("ask_team", question="Is our margin still 40%?")
    assert "margin" in str(await ours("ask_team", question="Who goes?"))
    assert "margin" not in str(await theirs("ask_team", question="Who goes?"))
    await heard(chat)


async def test_through_the_bot_meaning_finds_what_shares_no_word(chat):
    await chat.agree("We deploy on Tuesdays.")
    await embed_with(chat, Topics())
    run = partial(run_for, chat.store, chat.options, await secret_for(chat, chat.bob))
    agent = Agent(partial(run, embed=partial(meaning_of, chat.app.services)))
    assert ids(await Agent(run)("search_decisions", query="shipping")) == []
    assert ids(await agent("search_decisions", query="shipping")) == ["D1"]
    assert "D1 (stands)" in await agent("draft_proposal", text="Ship daily.")
    await heard(chat)
