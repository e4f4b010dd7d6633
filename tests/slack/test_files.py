from datetime import UTC, datetime

import pytest

from minutebook.bot.ports.platform import CannotAttach, File, Place, Unavailable
from tests.kit.slack.workspace import RELEASED_MANIFEST

REPORT = File("team.html", "text/html", "<h1>决定</h1>".encode())


async def test_a_file_lands_in_its_thread_and_is_found_if_the_answer_was_lost(slack, platform, inbox, general, alice):
    place, since = Place(general, slack.say(general, alice, "report")), datetime.now(UTC)
    assert not await platform.has_attached(place, REPORT.name, "key", since)
    slack.fail("files.completeUploadExternal", "answer lost")
    with pytest.raises(Unavailable) as failure:
        await platform.attach(place, REPORT, "key")
    assert failure.value.unsure
    assert await platform.has_attached(place, REPORT.name, "key", since)
    [post] = slack.posts(general, place.thread)
    assert slack.files[post["files"][0]["id"]][1] == REPORT.content


async def test_an_app_from_the_released_manifest_says_why_it_cannot_attach(slack, platform, inbox, general):
    slack.install(RELEASED_MANIFEST)
    with pytest.raises(CannotAttach, match="update the Slack app"):
        await platform.attach(Place(general), REPORT, "key")
