from minutebook.bot import commands, hooks
from minutebook.bot.commands import grammar
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import ASKED, READS, command
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.reply import Refused
from minutebook.bot.wording import help as wording

TOPIC = "Talking to me"


@command("help", "Show what to ask me, and the commands that this team uses", ASKED, effect=READS)
def overview(call: Call) -> None:
    project_id = project_id_of(call.tx, call.origin.channel, call.actor)
    used = [form for each in hooks.in_use if project_id and (form := each(call.tx, project_id))]
    call.answer(wording.overview(plain_words=call.has_model and call.options.tool_steps > 0, used=used))


@command(
    "help propose",
    "Show the forms of one command",
    r"(?:(?:with|on|for) )?[/`]?(?!(?:me|us|please|it|this|that)\b)(?P<word>[a-z]{1,30})[:`]{0,2}[.?]?",
    effect=READS,
)
def details(call: Call, word: str) -> None:
    if word.lower() in ("all", "commands"):
        call.answer(wording.every_command({each.name: each.topic for each in commands.declared()}))
        return
    found = grammar.find(word)
    if found is None:
        guess = grammar.nearest(word)
        if not (guess or call.explicit):
            raise OnlyTalk
        raise Refused(wording.unknown(word, guess and f"help {guess}"))
    call.answer(wording.details(grammar.usage(found)))
