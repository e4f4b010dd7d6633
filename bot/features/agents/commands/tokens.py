"""Tokens for a person's own programs. Every answer is private."""

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, END, NUMBER, PERSONAL, command
from minutebook.bot.features.agents import wording
from minutebook.bot.features.agents.actions import tokens
from minutebook.bot.features.agents.reads import has_expired
from minutebook.bot.reply import Refused
from minutebook.storage.records.tokens import Use

TOPIC = "About you"


def issue(call: Call, asked: str, use: Use, label: str = "") -> None:
    if not call.options.listen:
        raise Refused(wording.no_server())
    if not call.origin.channel.direct:
        raise Refused(wording.direct_only(asked))
    tokens.issue_token(call.tx, call.actor, call.origin, call.project, use, label)


@command(
    "token mcp",
    "Get a token that lets a coding agent act for you. A word after it becomes its label",
    rf"mcp(?: +(?P<label>[\w-]{{1,40}}))?{END}",
    effect=PERSONAL,
)
def for_mcp(call: Call, label: str | None) -> None:
    issue(call, "token mcp", Use.MCP, label or "")


@command("tokens", "List your tokens, to you alone", ASKED, effect=PERSONAL)
def show(call: Call) -> None:
    owned = call.tx.tokens.of_person(call.actor.id)
    call.whisper(wording.listed([token for token in owned if not has_expired(call.tx, token)]))


@command("revoke 3", "End one of your tokens at once", rf"(?:token )?#?{NUMBER}{END}", effect=PERSONAL)
def revoke(call: Call, number: str) -> None:
    tokens.revoke_token(call.tx, call.actor, int(number))
    call.whisper(wording.revoked(int(number)))
