import html
from contextlib import asynccontextmanager

from minutebook.adapters.slack.messages import moment
from minutebook.adapters.slack.platform import SlackPlatform
from tests.contracts.rig import Shown
from tests.kit.slack import Slack
from tests.kit.slack.limits import buttons, notified, words

EMOJI = {"✅": "white_check_mark", "❌": "x", "🎉": "tada", "📌": "pushpin", "✔️": "heavy_check_mark"}
EMOJI |= {"👍": "+1", "👍🏽": "+1::skin-tone-4", "1️⃣": "one", "2️⃣": "two", "3️⃣": "three", "4️⃣": "four", "5️⃣": "five"}
EMOJI |= {"6️⃣": "six", "7️⃣": "seven", "8️⃣": "eight", "9️⃣": "nine", "🔟": "keycap_ten"}


@asynccontextmanager
async def rig(folder):
    async with Slack(page_size=2) as slack:
        yield SlackRig(slack)


def shown(messages):
    return [Shown(message["ts"], words(message), notified(message), tuple(buttons(message))) for message in messages]


class SlackRig:
    def __init__(self, slack):
        self.slack, self.lacks = slack, {}
        self.alice, self.bob = slack.add_user("Alice"), slack.add_user("Bob")
        self.channel = slack.add_channel("general", self.alice, self.bob, slack.bot)
        self.platform = SlackPlatform(*slack.settings)

    def now(self):
        return moment(self.slack.stamp())

    def mention(self, account):
        return f"<@{account or self.slack.bot}>"

    async def direct(self, account=None):
        return self.slack.direct(account or self.alice)

    async def say(self, place, text, *, by=None, to_bot=False):
        text = html.escape(text, quote=False)
        for mention in map(self.mention, (self.bob, None)):
            text = text.replace(html.escape(mention), mention)
        address = f"<@{self.slack.bot}> " if to_bot else ""
        return self.slack.say(place.channel, by or self.alice, address + text, place.thread)

    async def react(self, place, message, emoji, *, removed=False):
        self.slack.react(place.channel, message, self.alice, EMOJI[emoji], removed=removed)

    async def posts(self, place):
        return shown(self.slack.posts(place.channel, place.thread))

    async def files(self, place):
        posts = self.slack.posts(place.channel, place.thread)
        return [(file["name"], self.slack.files[file["id"]][1]) for post in posts for file in post.get("files", ())]

    async def whispers(self, account):
        return shown(self.slack.whispers[account] + self.slack.posts(self.slack.direct(account)))

    async def attach(self, place, name, content):
        self.slack.say(place.channel, self.alice, f"<@{self.slack.bot}>", **self.slack.upload(name, content))

    async def bot_says(self, place, text, *, to_bot=False):
        await self.say(place, text, by=self.slack.add_user("CI", is_bot=True), to_bot=to_bot)

    async def press(self, place, message, label):
        self.slack.press(place.channel, self.slack.messages[place.channel, message], self.alice, label)

    async def accept(self, channel):
        """There is no invitation."""

    async def close_direct(self, channel):
        self.slack.change_user(self.bob, deleted=True)

    async def command(self, channel, text):
        self.slack.command(channel, self.alice, f"/{text}")

    async def delete(self, place, message):
        self.slack.delete(place.channel, message)

    async def edit(self, place, message, text):
        self.slack.edit(place.channel, message, text)

    def fail_next_post(self, how):
        self.slack.fail("chat.postMessage", how)

    async def open_home(self):
        self.slack.open_home(self.alice)

    async def home(self):
        return words(self.slack.homes[self.alice])

    async def invite_bot(self):
        channel = self.slack.add_channel("secret", self.alice, kind="groups")
        self.slack.join(channel, self.slack.bot, self.alice)
        return channel

    async def remove(self, account):
        self.slack.leave(self.channel, account or self.slack.bot)

    async def preview(self, place, message):
        self.slack.preview(place.channel, message)

    async def drop_connection(self):
        await self.slack.sockets.drop()

    async def redeliver(self):
        self.slack.sockets.send("events_api", self.slack.last_event)

    def refuse_downloads(self):
        self.slack.scopes.remove("files:read")
