from minutebook.bot.commands import declared
from minutebook.bot.wording.help import every_command


def test_every_command_has_its_modules_topic():
    topics = {command.name: command.topic for command in declared()}
    assert topics["approve"] == "Deciding"
    assert None not in topics.values()


def test_a_new_topic_follows_the_known_ones_and_no_topic_is_other():
    listed = every_command({"count": "Counting", "toss": None, "vote": "Deciding"}).text.splitlines()
    assert listed[:3] == ["- **Deciding**: vote", "- **Counting**: count", "- **Other**: toss"]
