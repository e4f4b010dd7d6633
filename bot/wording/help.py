"""Help, and answers to mistyped commands."""

from collections.abc import Mapping, Sequence

from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import bullets, gist, paragraphs, typed

# What to type, and what it does.
Form = tuple[str, str]
_PLAIN_WORDS = (
    "we should drop IE11, since nobody uses it",
    "we still need to pick a font. Kim will, by Friday",
    "what did I miss?",
    "why did we leave Redis?",
)
_LEADING = (
    ("propose TEXT", "suggest a decision"),
    ("approve P4", "agree to one, as ✅ on its card does"),
    ("question: TEXT owner @kim by friday", "note something still open"),
    ("pack", "read what is agreed, proposed and open"),
    ("why D3", "see a decision's reasons, and who agreed to it"),
)
# What else a team needs for its decisions.
_EVERYDAY = ("reject", "amend", "withdraw", "questions", "changes", "search", "digest", "policy", "remember", "new")
_LONGEST_HINT = 100
# These come first, in this order.
_TOPICS = ("Deciding", "The pack", "Facts and skills", "Work", "Talking to me", "About you")


def overview(*, plain_words: bool = False, used: Sequence[Form] = ()) -> Reply:
    """`used` has a line for each feature that the team has taken up."""
    purpose = "I keep this team's decisions and open questions in one page, the pack."
    talking = paragraphs(
        f"{purpose} Mention me and talk in plain words, in any language:",
        # Not as commands are typed: on Matrix, "!" calls the bot only before a command.
        bullets(f"“{each}”" for each in _PLAIN_WORDS),
        "I show you each change before I make it. If you prefer commands, these act at once:",
    )
    return Reply(
        paragraphs(
            talking if plain_words else f"{purpose} Use these commands:",
            _forms([*_LEADING, *used]),
            None if plain_words else f"Also: {', '.join(_EVERYDAY)}.",
            f"{typed('help all')} lists every command, and {typed('help COMMAND')} explains one.",
        )
    )


def every_command(topics: Mapping[str, str | None]) -> Reply:
    """`topics` gives each command's, by its name."""
    names: dict[str, list[str]] = {topic: [] for topic in _TOPICS}
    for name, topic in topics.items():
        names.setdefault(topic or "Other", []).append(name)
    lines = bullets(f"**{topic}**: {', '.join(those)}" for topic, those in names.items() if those)
    return Reply(paragraphs(lines, f"{typed('help COMMAND')} explains one."))


def details(forms: Sequence[Form]) -> Reply:
    return Reply(_forms(forms))


def misused(name: str, forms: Sequence[Form], *, more: bool) -> Reply:
    others = f"{typed(f'help {name}')} has its other forms." if more else None
    return Reply(paragraphs(f"That does not fit the command `{name}`. Try:\n{_forms(forms)}", others))


def if_meant(name: str, forms: Sequence[Form]) -> str:
    return f"If you meant the command `{name}`, try:\n{_forms(forms)}"


def unknown(word: str, nearest: str | None, rest: str = "") -> Reply:
    """`rest` is what followed the word. It is given back, ready to copy, where it fits in a hint."""
    if nearest and len(rest) <= _LONGEST_HINT and rest.isprintable() and "`" not in rest:
        nearest = (nearest + rest if rest.startswith((":", "：")) else f"{nearest} {rest}").strip()
    guess = f"Did you mean {typed(nearest)}?" if nearest else f"Say {typed('help')} for the list."
    return Reply(f"I have no command “{gist(word, 30)}”. {guess}")


def did_you_mean(command: str) -> Reply:
    if command.startswith("propose "):
        return Reply(f"The pack changes only by a proposal. Say {typed(command)}.")
    outcome = "No vote is counted" if command.startswith(("approve ", "reject ")) else "Nothing has changed"
    return Reply(f"{outcome} yet. If you mean it, say {typed(command)}.")


def _forms(forms: Sequence[Form]) -> str:
    return bullets(f"{typed(form)}: {summary}" for form, summary in forms)
