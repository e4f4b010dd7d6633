"""The settings that the core obeys. Each is set as MINUTEBOOK_<NAME>."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from minutebook.bot.formats.addresses import read_address, read_public_url
from minutebook.bot.formats.durations import read_duration


def _duration(value: object) -> object:
    return value if isinstance(value, timedelta) else read_duration(str(value))


def _git_name(text: str) -> str:
    if not text.isprintable() or re.search("[<>]", text) or not re.search(r"\w", text):
        raise ValueError("write a name on one line, without < or >")
    return text


def _git_email(text: str) -> str:
    if not text.isprintable() or not re.fullmatch(r"[^\s<>@]+@[^\s<>@]+", text):
        raise ValueError("write an address such as bot@example.org")
    return text


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("write it on one line")
    return text


Duration = Annotated[timedelta, BeforeValidator(_duration)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str = Field(default="Alex", min_length=1, max_length=35, description="The bot's name.")
    manner: str = Field(default="Friendly, direct and brief.", max_length=1000, description="How the bot talks.")
    follow_up: Duration = Field(
        default=timedelta(minutes=10),
        description="How soon a person's next message outside a thread still continues their conversation.",
    )
    idle: Duration = Field(
        default=timedelta(minutes=30), description="How long a thread is silent before its session ends."
    )
    patience: Duration = Field(
        default=timedelta(seconds=2), description="How long an answer may take before “Thinking…” shows."
    )
    takeover: Duration = Field(
        default=timedelta(seconds=10),
        ge=timedelta(seconds=1),
        description="How long a replica is silent before others take its work.",
    )
    listener: bool | None = Field(
        default=None,
        description="`on` or `off`: whether a model reads the channels' talk for decisions. It is the small model, "
        "or else the main one. Unset, it is on only if a small model is named.",
    )
    listen_every: Duration = Field(
        default=timedelta(minutes=5), description="How often the listener is given the channels' new talk."
    )
    retention: Duration = Field(default=timedelta(), description="How long stored talk is kept. 0 keeps it for good.")
    listen: Annotated[str, AfterValidator(lambda text: text and str(read_address(text)))] = Field(
        default="", description="Starts the HTTP server: `8750` for this machine only, or `HOST:PORT`."
    )
    public_url: Annotated[str, AfterValidator(lambda text: text and read_public_url(text))] = Field(
        default="", description="The HTTP server's URL for people's machines, if it differs from `MINUTEBOOK_LISTEN`."
    )
    git_name: Annotated[str, AfterValidator(_git_name)] = Field(
        default="minutebook", description="The name on the bot's commits."
    )
    git_email: Annotated[str, AfterValidator(_git_email)] = Field(
        default="minutebook@minutebook.invalid", description="The address on the bot's commits."
    )
    git_signing_key: str = Field(default="", description="The path of an SSH key that signs the bot's commits.")
    git_message_suffix: Annotated[str, AfterValidator(_one_line)] = Field(
        default="", description="Words that end the subject of each commit, such as `[skip ci]`."
    )
    prompt_tokens: int = Field(default=6000, ge=1000, description="The token budget of a prompt.")
    answer_tokens: int = Field(default=1500, ge=16, description="The most tokens in an answer.")
    tool_steps: int = Field(default=8, ge=0, description="The most look-ups by the model in a turn. 0 offers no tools.")
    clones: int = Field(default=4, ge=1, description="The most background researchers (clones) for one person at once.")
    clone_tokens: int = Field(default=24_000, ge=6000, description="The token budget of one clone.")
    embedding_similarity: float = Field(
        default=0.3, ge=0, lt=1, description="How similar in meaning (cosine, 0 to 1) a search result must be."
    )
    turns_per_minute: int = Field(
        default=20, ge=0, description="The most answers for one person a minute. 0: no limit."
    )
    person_daily_tokens: int = Field(
        default=500_000, ge=0, description="One person's daily token budget (UTC). 0: no limit."
    )
    daily_tokens: int = Field(default=5_000_000, ge=0, description="The bot's daily token budget (UTC). 0: no limit.")
    message_characters: int = Field(default=40_000, ge=1, description="The longest message that is read.")
    reply_messages: int = Field(
        default=5, ge=2, description="The most messages in one reply. The command `more` shows the rest."
    )
    attachment_bytes: int = Field(default=1_000_000, ge=1, description="The largest text attachment.")
    document_bytes: int = Field(
        default=20_000_000,
        ge=1,
        description="The largest PDF, DOCX or transcript, and the largest file to capture from.",
    )
    document_characters: int = Field(default=2_000_000, ge=1, description="The most text in such a file, unpacked.")
    item_characters: int = Field(default=2000, ge=1, description="The longest item in a pack.")
    pack_warning_items: int = Field(default=100, ge=1, description="The pack size that brings a one-time warning.")
    pack_items: int = Field(default=2000, ge=1, description="The most items in a pack.")
