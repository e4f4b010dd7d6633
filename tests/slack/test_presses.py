"""Cards of prepared commands, pressed in Slack."""

# The fixture is imported.
# ruff: noqa: F811

from tests.kit.model_server import Answer
from tests.kit.slack.limits import buttons, words
from tests.slack.test_story import team  # noqa: F401 (fixture)


async def test_only_the_asker_presses_a_card_and_only_once(team, slack):
    team.model.script(Answer(calls=(("prepare", '{"commands": ["question: Fonts <b> & sizes?"]}'),)))
    thread = await team.ask(team.alice, "we still have to pick fonts")
    [card] = team.posts(thread)
    assert list(buttons(card)) == ["Do it", "Edit", "Cancel"]
    slack.press(team.general, card, team.bob, "Do it")
    await team.settle()
    assert "Only the person who asked" in words(slack.whispers[team.bob][-1])
    assert not team.pack.items

    for _ in range(2):
        slack.press(team.general, card, team.alice, "Do it")
    await team.settle()
    assert [item.text for item in team.pack.items] == ["Fonts <b> & sizes?"]
    assert ("Done, as Alice confirmed" in words(card), buttons(card)) == (True, {})
    assert any("Q1" in text for text in team.texts(thread)[1:])


async def test_a_near_miss_is_confirmed_in_private_and_proposed_in_the_open(team, slack):
    thread = await team.ask(team.alice, "decision: we drop IE11")
    [card] = slack.whispers[team.alice]
    assert not team.posts(thread)
    slack.press(team.general, card, team.alice, "Do it")
    await team.settle()
    assert "Done, as Alice confirmed" in words(slack.whispers[team.alice][-1])
    assert ["we drop IE11" in text for text in team.texts(thread)] == [True]
