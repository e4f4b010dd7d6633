from contextlib import asynccontextmanager, closing

from minutebook.adapters.terminal.acts import Acts
from minutebook.adapters.terminal.platform import TerminalPlatform
from minutebook.adapters.terminal.workspace import GENERAL, Workspace
from minutebook.bot.events import Attachment
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply, as_markdown
from minutebook.storage.records.places import Visibility
from tests.contracts.rig import Shown

NO_NETWORK = "The terminal has no network between it and the bot."
LACKS = {
    "bots": "The terminal has no other bots.",
    "closed directs": "Nobody in the terminal can turn the bot away.",
    "home": "The terminal has no page for the bot.",
    "permalinks": "The terminal has no links.",
    "previews": "The terminal has no links.",
    "size limit": "A terminal message has no limit.",
    **dict.fromkeys(("faults", "reconnects", "redelivery", "sign-in page"), NO_NETWORK),
}


class TerminalRig:
    channel, alice, bob, lacks = GENERAL, "alice", "bob", LACKS

    def __init__(self, workspace, folder):
        self.platform = TerminalPlatform(workspace, "Alex", streams=True)
        self._workspace = workspace
        self._folder = folder
        self._acts = Acts(self.platform)
        workspace.rooms[GENERAL].members.remove("carol")

    def now(self):
        return self._workspace.now()

    def mention(self, account):
        return f"@{account or 'Alex'}"

    async def direct(self, account=None):
        return self._acts.direct(account or self.alice).channel

    async def say(self, place, text, *, by=None, to_bot=False):
        return (await self._acts.say(by or self.alice, place, f"@Alex {text}" if to_bot else text)).id

    async def react(self, place, message, emoji, *, removed=False):
        await self._acts.react(self.alice, self._workspace.messages[message], emoji, removed=removed)

    async def posts(self, place):
        return [shown(message) for message in self._workspace.within(place) if message.author is None]

    async def whispers(self, account):
        return [shown(message) for message in self._workspace.messages.values() if message.only_for == account]

    async def files(self, place):
        told = "".join(post.text for post in await self.posts(place))
        return [(file.name, file.read_bytes()) for file in self._workspace.files.glob("*") if file.name in told]

    async def attach(self, place, name, content):
        (self._folder / name).write_bytes(content)
        file = Attachment(name, str(self._folder / name), len(content))
        await self._acts.say(self.alice, place, "@Alex", files=(file,))

    async def press(self, place, message, label):
        card = self._workspace.messages[message]
        await self._acts.press(self.alice, card, next(b for b in card.buttons if b.label == label))

    async def accept(self, channel):
        """There is no invitation."""

    async def command(self, channel, text):
        await self._acts.command(self.alice, Place(channel), text)

    async def delete(self, place, message):
        await self._acts.delete(self._workspace.messages[message])

    async def edit(self, place, message, text):
        await self._acts.edit(self._workspace.messages[message], text)

    async def invite_bot(self):
        return (await self._acts.create(self.alice, "plans", Visibility.PRIVATE, [])).id

    async def remove(self, account):
        room = self._workspace.rooms[GENERAL]
        await self._acts.set_members(room, [name for name in room.members if name != account])
        if account is None:
            del self._workspace.rooms[GENERAL]


def shown(message):
    drawn = as_markdown(Reply(message.text, message.buttons, blocks=message.blocks).drawn(buttons=True))
    return Shown(message.id, drawn, frozenset(message.notifies), tuple(b.label for b in message.buttons))


@asynccontextmanager
async def rig(folder):
    with closing(Workspace(folder / "terminal.db")) as workspace:
        yield TerminalRig(workspace, folder)
