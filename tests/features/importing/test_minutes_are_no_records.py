import pytest

from minutebook.bot.features.importing.formats.decision_records import Record, read_record

BODY = "\n\n## Context\n\nIt is slow.\n\n## Decision\n\nWe cache it.\n"


@pytest.mark.parametrize(
    ("file", "text", "is_record"),
    [
        ("2024-03-05.md", "# 2024-03-05\n\nWe talked about caching.", False),
        ("2024-03-05-sync.md", "# Weekly sync\n\nKim showed the cache.", False),
        ("2024-03-05.md", "# 2024-03-05" + BODY, False),
        ("012-board.md", "# Board\n\n**Present:** Kim, Lee\n\nRESOLVED: We cache it.", False),
        ("board.md", "# Minutes of the board\n\nStatus: approved\n\nWe talked.", False),
        ("3.md", "# 周会\n\n参会人员：张三\n\n决定：用缓存", False),
        ("20240305-cache.md", "# Cache it" + BODY, True),
        ("0004-cache.md", "# Cache it\n\nAttendees: Kim, Lee" + BODY, True),
        ("cache.md", "# Cache it\n\nStatus: accepted\n\nAttendees: Kim, Lee" + BODY, True),
        ("minutes-in-git.md", "# Keep minutes in Git" + BODY, True),
    ],
)
def test_minutes_are_told_from_records(file, text, is_record):
    assert isinstance(read_record(file, text), Record) is is_record
