"""A repository at a Git host, in memory, as strict as the strictest host.

host = FakeGitHost()
chat.watched = [Watched(host, "team", strict=True)]
await chat.restart()
number = host.open(diff, title="Use Redis")
"""

from collections import defaultdict
from dataclasses import replace
from hashlib import sha1
from itertools import count

from minutebook.bot.ports.git_host import (
    MAX_COMMENT_CHARACTERS,
    MAX_DESCRIPTION_CHARACTERS,
    Audience,
    Comment,
    DiffTooLarge,
    HostRefused,
    Missing,
    PullRequest,
    State,
)


class FakeGitHost:
    def __init__(self, name="acme/shop", audience=Audience.PRIVATE):
        self.name, self.url, self.readers = name, f"https://git.example.test/{name}", audience
        # The audiences of other repositories at this host, by Git address.
        self.others = {}
        self.pulls, self.diffs, self.closed, self.heads = {}, {}, set(), set()
        # The bot's comments by pull request, and each (state, description, link) by head.
        self.comments, self.statuses = defaultdict(list), defaultdict(list)
        # The name of each call that was made.
        self.calls = []
        self._ids, self._failures = count(1), defaultdict(list)

    def open(self, diff, title="A change", base="main", draft=False):
        number = len(self.pulls) + 1
        self.pulls[number] = PullRequest(number, title, f"{self.url}/pull/{number}", "", base, draft)
        self.push(number, diff)
        return number

    def push(self, number, diff):
        head = sha1(f"{self.name} {next(self._ids)}".encode()).hexdigest()
        self.heads.add(head)
        self.diffs[number] = diff
        self.change(number, head=head)
        return head

    def change(self, number, **fields):
        self.pulls[number] = replace(self.pulls[number], **fields)

    def close(self, number):
        self.closed.add(number)

    def status(self, number):
        """The state that shows on the present head, or None."""
        posted = self.statuses[self.pulls[number].head]
        return posted[-1][0] if posted else None

    def fail(self, call, error, *, after=False):
        """The next such call raises. With `after`, it has had its effect first, as when an answer is lost."""
        self._failures[call].append((error, after))

    def _call(self, name, effect):
        self.calls.append(name)
        if not self._failures[name]:
            return effect()
        error, after = self._failures[name].pop(0)
        if after:
            effect()
        raise error

    def _known(self, number):
        if number not in self.pulls:
            raise Missing(f"{self.url} has no pull request {number}.")
        return number

    def _comment(self, number, comment, text):
        if not text.strip() or len(text) > MAX_COMMENT_CHARACTERS:
            raise HostRefused(f"A comment must have 1 to {MAX_COMMENT_CHARACTERS:,} characters.")
        return Comment(comment, text.strip(), f"{self.pulls[number].link}#issuecomment-{comment}")

    async def pull_requests(self):
        return self._call("pull_requests", lambda: [each for n, each in self.pulls.items() if n not in self.closed])

    async def diff(self, number):
        def read():
            if (diff := self.diffs[self._known(number)]).count("\n") > 20_000:
                raise DiffTooLarge(f"{self.url} will not give the whole diff of pull request {number}.")
            return diff

        return self._call("diff", read)

    async def find_comment(self, number):
        return self._call("find_comment", lambda: next(iter(self.comments[self._known(number)]), None))

    async def create_comment(self, number, text):
        def create():
            self.comments[self._known(number)].append(made := self._comment(number, next(self._ids), text))
            return made

        return self._call("create_comment", create)

    async def edit_comment(self, number, comment, text):
        def edit():
            ids = [each.id for each in self.comments[self._known(number)]]
            if comment not in ids:
                raise Missing(f"{self.url} has no comment {comment}.")
            made = self.comments[number][ids.index(comment)] = self._comment(number, comment, text)
            return made

        return self._call("edit_comment", edit)

    async def set_status(self, head, state, description, link=""):
        def post():
            if head not in self.heads:
                raise Missing(f"{self.url} has no commit {head}.")
            if len(self.statuses[head]) >= 1000:
                raise HostRefused("This commit has reached the maximum number of statuses.")
            self.statuses[head].append((State(state), description[:MAX_DESCRIPTION_CHARACTERS], link))

        self._call("set_status", post)

    async def audience(self):
        return self._call("audience", lambda: self.readers)

    async def audience_of(self, remote):
        own = remote.removesuffix(".git") == self.url
        return self._call("audience_of", lambda: self.readers if own else self.others.get(remote))
