"""With no model, words that begin like a command and fit none of its forms."""

import pytest

pytestmark = pytest.mark.needs("capture", "choices", "reminders")


@pytest.fixture(autouse=True)
async def no_model(chat):
    chat.model = None
    await chat.restart()


async def test_they_get_the_nearest_forms(chat):
    for words, form in {
        "why": "why D3",
        "capture 1 edit 2 Ship on Mondays": "capture 3 edit 2: TEXT",
        "option Q1 Buildkite": "option Q2: TEXT",
        "reminders move 1": "reminders move 3 tomorrow",
        "set timezone": "set timezone Europe/Berlin",
        "勾选": "pick Q2 B",
    }.items():
        await chat.bob.says(f"@Alex {words}")
        assert form in chat.reply()


async def test_other_talk_and_questions_that_the_pack_answers_get_none(chat):
    await chat.agree("Use Redis.")
    for words in ("hello there", "whyever not", "选择很多", "why did we take Redis?", "keep D1?", "set up Redis how?"):
        await chat.bob.says(f"@Alex {words}")
        assert "If you meant" not in chat.reply()
