"""Reading a Slack export, as a zip file or as the folder that it unpacks to."""

import json
import re
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from minutebook.adapters.slack.directory import name_of, role_of
from minutebook.adapters.slack.export_text import Names, read_message
from minutebook.bot.features.importing.formats.history import PastChannel, PastMessage
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.ports.platform import Member

# Each list of conversations, and whether those in it are open to the whole workspace.
_LISTS = {"channels.json": True, "groups.json": False, "mpims.json": False, "dms.json": False}
_PEOPLE = ("users.json", "org_users.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_MOST_BYTES = 200_000_000
Files = Mapping[PurePosixPath, Callable[[], bytes]]


class Unreadable(Exception):
    """The text names the file, and what is wrong with it."""


@contextmanager
def open_export(path: Path) -> Iterator["Export"]:
    """A zip file is read in place, and nothing is unpacked."""
    if path.is_dir():
        yield Export(
            {PurePosixPath(_composed(p.relative_to(path).as_posix())): p.read_bytes for p in path.rglob("*.json")}
        )
        return
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not a whole zip file"
        raise Unreadable(f"{path} cannot be read: {cause}. Download the export again.") from None
    with archive:
        yield Export({_path_of(entry): partial(_unzipped, archive, entry) for entry in archive.infolist()})


def _path_of(entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename
    # Slack writes names in UTF-8 without saying so, and they are then read as the old DOS encoding.
    if not entry.flag_bits & 0x800:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(_composed(name.replace("\\", "/")))


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.file_size > _MOST_BYTES:
        raise ValueError("too large")
    return archive.read(entry)


class Export:
    def __init__(self, files: Files) -> None:
        self._files = files
        # By kind: what the days read so far had, and their messages do not.
        self.left_out: Counter[str] = Counter()
        roots = [path.parent for path in files if path.name in _LISTS and "__MACOSX" not in path.parts]
        if not roots:
            raise Unreadable(
                "That is no Slack export: it has no channels.json. Ask Slack for an export in JSON. "
                "If it holds notes or records, unpack it and import the folder."
            )
        self._root = min(roots, key=lambda root: (len(root.parts), root))
        users = [user for name in _PEOPLE for user in self._list(name)]
        teams = Counter(user["team_id"] for user in users if isinstance(user.get("team_id"), str))
        if not teams:
            raise Unreadable(
                "The export's users.json is missing or names no workspace, so nobody could be given access."
            )
        self.workspace: str = teams.most_common(1)[0][0]
        self.installation = f"slack:{self.workspace}"
        self.people = {user["id"]: self._member(user) for user in users}
        self._gone = {user["id"] for user in users if user.get("deleted")}
        listed = [(each, public) for name, public in _LISTS.items() for each in self._list(name)]
        self.channels = [self._channel(each, public) for each, public in listed]
        # A direct message has no name, and its folder is called by its id.
        self._folders = {each["id"]: (_composed(str(each.get("name"))), each["id"]) for each, _ in listed}
        self._days: dict[PurePosixPath, list[PurePosixPath]] = defaultdict(list)
        for path in sorted(path for path in files if _DAY.fullmatch(path.name)):
            self._days[path.parent].append(path)
        self._names = Names(self.people, {each.id: each.name for each in self.channels if each.public})

    def days(self, channel: PastChannel) -> list[PurePosixPath]:
        folders = (self._days.get(self._root / name) for name in self._folders[channel.id])
        return next(filter(None, folders), [])

    def messages(self, day: PurePosixPath) -> list[PastMessage]:
        found = (read_message(each, self._names, self.left_out) for each in self._read(day))
        return sorted(filter(None, found), key=lambda message: message.at)

    def _list(self, name: str) -> list[dict[str, Any]]:
        found = self._read(self._root / name) if self._root / name in self._files else []
        return [each for each in found if isinstance(each.get("id"), str)]

    def _read(self, path: PurePosixPath) -> list[dict[str, Any]]:
        try:
            found = json.loads(decode(self._files[path]()))
        except (OSError, ValueError, NotText, RuntimeError, zipfile.BadZipFile, zlib.error):
            found = None
        if not isinstance(found, list):
            raise Unreadable(f"{path} is damaged: it holds no list in JSON.")
        return [each for each in found if isinstance(each, dict)]

    def _member(self, user: dict[str, Any]) -> Member:
        return Member(user["id"], name_of(user), role_of(user, self.workspace), zone=str(user.get("tz") or ""))

    def _channel(self, listed: dict[str, Any], public: bool) -> PastChannel:
        members = tuple(
            each for each in listed.get("members") or () if isinstance(each, str) and each not in self._gone
        )
        names = (self.people[each].name if each in self.people else each for each in listed.get("members") or ())
        name = listed.get("name") or ", ".join(map(str, names))
        closed = any(map(listed.get, ("is_private", "is_shared", "is_ext_shared")))
        return PastChannel(listed["id"], str(name), public and not closed, members)
