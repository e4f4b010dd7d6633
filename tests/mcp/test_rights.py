"""Through the bot, an agent can do no more than its person."""

from functools import partial

from minutebook.adapters.mcp.live import run_for
from minutebook.bot.features.agents.actions.tokens import MOST_DRAFTS
from tests.features.agents.test_tokens import secret_for
from tests.mcp.agent import CARD, Agent


async def agent_of(chat, person):
    secret = await secret_for(chat, person)
    return Agent(partial(run_for, chat.store, chat.options, secret))


async def heard(chat):
    await chat.app.settle()
    return chat.replies()


async def test_a_guests_agent_reads_but_changes_no_work_and_stops_when_revoked(chat):
    await chat.agree("We deploy on Tuesdays.")
    agent = await agent_of(chat, chat.gus)
    assert "We deploy on Tuesdays." in await agent("read_pack")
    assert "full members" in await agent.refused("open_work", title="Spam")
    await chat.gus.dm.says("revoke 1")
    chat.private(chat.gus)
    assert "revoked" in await agent.refused("read_pack")


async def test_a_token_keeps_to_its_project_and_only_while_its_person_is_there(chat):
    alice, bob = await chat.channel("merger", chat.alice, chat.bob, private=True)
    await chat.agree("We buy Initech.", alice, bob)
    await chat.agree("We deploy on Tuesdays.", chat.carol, chat.alice)
    await bob.types("/pack")
    chat.reply()
    inside, outside = await agent_of(chat, chat.bob), await agent_of(chat, chat.carol)
    assert "Initech" in await inside("read_pack")
    assert "Initech" not in await outside("read_pack") + await outside("read_changes")

    await bob.leaves("merger")
    for tool, arguments in [("read_pack", {}), ("list_work", {}), ("draft_proposal", {"text": "We sell."})]:
        assert "no longer in this token's project" in await inside.refused(tool, **arguments)


async def test_a_loop_of_drafts_floods_nobody(chat):
    await chat.agree("We deploy on Tuesdays.")
    agent = await agent_of(chat, chat.bob)
    for number in [0, *range(MOST_DRAFTS)]:
        await agent("draft_proposal", text=f"We keep {number} replicas.")
    assert "already wait for Bob" in await agent.refused("draft_proposal", text="We keep more.")
    replies = await heard(chat)
    assert {reply.place.channel for reply in replies} == {"dm-bob"}
    assert sum("not proposed yet" in reply.text for reply in replies) == MOST_DRAFTS


async def test_two_agents_of_one_person_cannot_claim_the_same_path(chat):
    first, second = await agent_of(chat, chat.alice), await agent_of(chat, chat.alice)
    await first("claim_paths", paths=["src"])
    assert "Alice's agent (token 1)" in await second.refused("claim_paths", paths=["src/api"])
    await first("release_paths")
    await second("claim_paths", paths=["src/api"])
    await heard(chat)


async def test_a_card_goes_from_agent_to_agent_and_chat_is_told(chat):
    await chat.agree("We deploy on Tuesdays.")
    alice, bob = await agent_of(chat, chat.alice), await agent_of(chat, chat.bob)
    assert "Zed" in await alice.refused("give_card", to="Zed", permissions={}, **CARD)
    await alice("give_card", to="@bob's agent", permissions={"write": ["src"]}, **CARD)
    [notice] = await heard(chat)
    assert "Port it" in notice.text
    assert [card["for_you"] for agent in (alice, bob) for card in (await agent("list_work"))["cards"]] == [False, True]

    await bob("answer_card", card="H1", answer="accept", open_work=True)
    assert "H1" in await bob.refused("claim_paths", paths=["docs"], under="H1")
    await bob("update_work", item="W1", next_step="Read the old importer", under="H1")
    [notice] = await heard(chat)
    assert "accepted" in notice.text
    assert "Next step: Read the old importer" in chat.git("show", "HEAD:.minutebook/team/STATUS.md")


async def test_only_confirmed_facts_are_found(chat):
    await chat.alice.says("@Alex fact: Staging runs PostgreSQL 16")
    await chat.gus.says("@Alex fact: Staging runs MySQL")
    chat.replies()
    agent = await agent_of(chat, chat.bob)
    found = await agent("search_facts", query="staging")
    assert [(fact["id"], fact["text"]) for fact in found["facts"]] == [("F1", "Staging runs PostgreSQL 16")]
    assert "MySQL" not in (await agent("read_pack")).partition("## Proposed")[0]
