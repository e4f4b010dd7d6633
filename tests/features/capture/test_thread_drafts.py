"""A bare `propose` in a thread."""

from tests.features.capture.test_pipeline import answer, entry


async def test_two_decisions_and_a_question_are_one_draft_with_their_reasons(chat):
    root = await chat.bob.says("Use Postgres, we know it. And ship on Friday, QA is done by then.")
    await chat.carol.says("Yes to both. Still open: who pays, as the budget is gone.", under=root)
    chat.model.will(
        answer(
            entry("Use Postgres", "We use Postgres.", why="We know it."),
            entry("who pays", "Who pays?", "question", why="The budget is gone."),
            entry("ship on Friday", "We ship on Friday.", why="QA is done by then."),
            entry("we all get a raise", "Everyone gets a raise."),
        )
    )
    await chat.alice.says("@Alex propose", under=root)
    draft = chat.reply()
    assert all(why in draft for why in ("We know it", "QA is done", "The budget is gone"))
    await chat.alice.clicks(draft, "Submit")
    chat.replies()
    (proposal,) = chat.read(lambda tx: tx.proposals.where())
    assert [each.after.kind for each in proposal.changes] == ["D", "D", "Q"]
    assert len(chat.model.requests) == 1


async def test_with_no_model_what_is_marked_is_drafted(chat):
    chat.model = None
    await chat.restart()
    await chat.alice.says("@Alex propose", under=await chat.bob.says("Decision: We ship on Friday."))
    assert "We ship on Friday." in chat.reply()
