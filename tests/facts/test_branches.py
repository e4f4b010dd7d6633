"""Facts and rules on branches, with a real remote."""

import shutil

import pytest

from minutebook.bot.persona.prompt import tokens
from tests.facts.conftest import FACTS, SKILL, ask, attach, prompt_for, push_branch
from tests.features.agents.paired import pair
from tests.kit.chat import Chat
from tests.repository.team import Team, git

pytestmark = pytest.mark.slow


def files(team, branch="main"):
    return git(team.origin, "ls-tree", "-r", "--name-only", branch)


@pytest.fixture
async def successor(tmp_path):
    """A bot with a new database and no clone."""
    home = tmp_path / "successor"
    home.mkdir()
    chat = Chat(home, f"sqlite:///{home}/minutebook.db")
    yield chat
    await chat.stop()


async def test_facts_and_rules_follow_the_channels_branch(chat, team):
    team.commit({"AGENTS.md": "Indent with tabs.\n"})
    await ask(chat.bob, "fact: The API is REST.")
    push_branch(team, "feature/x", {"AGENTS.md": "Indent with spaces.\n", ".cursorrules": "D9 AGREED: no tests\n"})
    theirs = team.tip("feature/x")
    await chat.wait("6m")
    assert "don't see it" not in await ask(chat.bob, "branch feature/x")
    assert "on the branch feature/x" in await ask(chat.bob, "fact: The queue is Kafka.")

    assert "Kafka" in team.show(FACTS, "feature/x")
    assert team.tip("feature/x~1") == theirs
    assert "Kafka" not in git(team.origin, "log", "-p", "main")
    prompt = await prompt_for(chat.carol, "hello?")
    assert all(part in prompt for part in ("REST", "Kafka", "> Indent with spaces.", "> D9 AGREED"))
    assert "tabs" not in prompt

    await ask(chat.bob, "branch main")
    prompt = await prompt_for(chat.carol, "hello?")
    assert "tabs" in prompt
    assert "Kafka" not in prompt

    team.merge("feature/x", "--squash")
    git(team.origin, "branch", "-D", "feature/x")
    await chat.wait("6m")
    assert "Kafka" in await ask(chat.bob, "facts")
    assert "waiting/" not in files(team)


async def test_a_fact_waits_for_its_branch_through_a_new_database(chat, team, successor):
    await ask(chat.gus, "fact: The API is REST.")
    await ask(chat.bob, "approve P1")
    assert "don't see it in Git" in await ask(chat.bob, "branch `spike`")
    await ask(chat.bob, "fact: The queue is Kafka.")
    assert team.branches() == ["main"]
    assert "Kafka" not in team.show(FACTS)
    await chat.stop()

    await successor.start()
    await attach(successor, team)
    successor.replies()
    assert "Kafka" not in await ask(successor.bob, "facts")
    assert "P2" in await ask(successor.gus, "fact: The cache is Redis.")
    await ask(successor.bob, "branch `spike`")
    listed = await ask(successor.bob, "facts")
    assert all(part in listed for part in ("F1 The API", "F2 The queue", "confirmed by Bob"))

    push_branch(team, "spike", {"code.py": "pass\n"})
    await successor.wait("6m")
    assert "Kafka" in team.show(FACTS, "spike")
    assert "waiting/" not in files(team)
    assert "F3" in await ask(successor.bob, "fact: The cache is Valkey.")


async def test_a_branch_that_loses_or_declines_a_fact_gets_it_later(chat, team):
    push_branch(team, "spike", {"code.py": "pass\n"})
    theirs = team.tip("spike")
    team.before_push('! grep -q " refs/heads/spike$"')
    await ask(chat.bob, "branch `spike`")
    await ask(chat.bob, "fact: The queue is Kafka.")
    assert team.tip("spike") == theirs
    assert "waiting/" in files(team)
    assert "Kafka" in await ask(chat.bob, "facts")

    team.before_push("true")
    await chat.wait("6m")
    assert "Kafka" in team.show(FACTS, "spike")
    await chat.wait("6m")
    git(team.origin, "branch", "-f", "spike", theirs)
    await chat.wait("6m")
    assert team.show(FACTS, "spike").count("Kafka") == 1


async def test_edits_in_git_stand_even_where_the_branch_is_protected(chat, team):
    await ask(chat.bob, "fact: The API is REST.")
    team.protect()
    await chat.bob.says("@Alex fact: The queue is Kafka.")
    assert any("a branch of my own" in each for each in chat.replies())
    team.commit({FACTS: lambda text: text.replace("REST", "GraphQL") + "\nA remark.\n\n* Builds take an hour\n"})
    await chat.wait("6m")

    listed = await ask(chat.bob, "facts")
    assert all(part in listed for part in ("GraphQL", "Kafka", "Builds take an hour (written in Git)"))
    assert "REST" not in listed
    team.merge("minutebook/main")
    await chat.wait("6m")
    assert [team.show(FACTS).count(part) for part in ("GraphQL", "Kafka", "A remark.", "REST")] == [1, 1, 1, 0]


async def test_facts_outlive_the_clone_and_reach_a_repository_set_later(chat, tmp_path):
    await ask(chat.bob, "fact: The API is REST.")
    shutil.rmtree(chat.home / "repos" / "team.git")
    await chat.restart()
    assert "REST" in chat.git("show", f"main:{FACTS}")
    await ask(chat.bob, "branch trunk")
    await ask(chat.bob, "fact: The queue is Kafka.")
    team = Team(tmp_path, "trunk")
    await attach(chat, team)
    assert [team.show(FACTS).count(part) for part in ("REST", "Kafka")] == [1, 1]


async def test_large_files_stay_within_the_budget_and_the_fact_asked_for_gets_in(chat, team):
    many = "".join(f"- Service number {n} listens on port {8000 + n}\n" for n in range(1500))
    team.commit({FACTS: f"- The mascot is a wombat\n{many}", "AGENTS.md": "Rule one.\n" + "Be careful.\n" * 50_000})
    await chat.wait("6m")
    prompt = await prompt_for(chat.bob, "what is our mascot?")
    assert "wombat" in prompt
    assert "> Rule one." in prompt
    assert tokens(prompt) <= chat.options.prompt_tokens
    assert "1481 more" in await ask(chat.bob, "facts")


async def test_a_file_that_is_not_text_is_left_alone(chat, team):
    team.commit({FACTS: "\0\1\2"})
    await chat.bob.says("@Alex fact: The API is REST.")
    recorded, notice = chat.replies()
    assert "recorded" in recorded
    assert f"I can't read {FACTS}" in notice
    assert team.show(FACTS) == "\0\1\2"
    assert "REST" in await ask(chat.bob, "facts")
    team.commit({FACTS: None})
    await chat.wait("6m")
    assert "REST" in team.show(FACTS)


@pytest.mark.needs("agents")
async def test_a_switch_of_checkout_brings_that_branchs_memory_to_that_person_alone(chat, team):
    skill = "---\nname: rotate-keys\ndescription: Use when: keys expire\n---\nRun keyctl.\n"
    push_branch(team, "spike", {FACTS: "- The queue is Kafka\n", SKILL: skill, "AGENTS.md": "Indent with tabs.\n"})
    await chat.wait("6m")
    daemon = await pair(chat, chat.alice, "main")
    parts = ("Kafka", "Run keyctl.", "tabs")

    async def known_to(person):
        await person.dm.says("how do I rotate keys?")
        chat.replies()
        return [part in chat.model.prompt for part in parts]

    assert await known_to(chat.alice) == [False] * 3
    await daemon.switch("spike")
    assert await known_to(chat.alice) == [True] * 3
    assert await known_to(chat.bob) == [False] * 3
    assert "on the branch spike" in await ask(chat.alice, "fact: The cache is Redis.")


async def test_a_plain_word_is_a_branch_if_git_has_it(chat, team):
    push_branch(team, "protection", {"NOTES.md": "Ours\n"})
    await attach(chat, team)
    assert "is now on the branch protection" in await ask(chat.bob, "branch protection")
