"""What is derived from messages, imported history, and messages that wait to be carried."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Indexed:
    """A message as search sees it. It has the message's id."""

    channel_id: int
    thread_id: int
    # The channel's project when it was said. None in a direct message and in imported history.
    project_id: int | None
    # Its number within the channel, so that its neighbours are known without a query.
    position: int
    minute: int
    words: str
    # The model that made its vector, if any has.
    embedded_by: str = ""
    id: int = 0


@dataclass(frozen=True, slots=True)
class Vector:
    """A message's embedding. It has the message's id."""

    # One bit a dimension, for a first rough comparison.
    signs: bytes
    # One signed byte a dimension.
    levels: bytes
    id: int = 0


@dataclass(frozen=True, slots=True)
class DecisionVector:
    """A decision's embedding. Both parts are empty if the model would not take the text."""

    project_id: int
    # Of the model's name and the text.
    fingerprint: str
    # For a decision that was declined: its proposal, with which it is erased.
    proposal_id: int | None
    signs: bytes
    levels: bytes
    id: int = 0


@dataclass(frozen=True, slots=True)
class Derivation:
    """The answer stored on one message was written with another message in its prompt."""

    message_id: int
    source_id: int
    id: int = 0


@dataclass(frozen=True, slots=True)
class Archive:
    """The project that a channel's history was imported into. It counts until the bot joins the channel."""

    channel_id: int
    project_id: int
    id: int = 0


@dataclass(frozen=True, slots=True)
class RelayedMessage:
    """A message for another channel, which its author has yet to confirm."""

    person_id: int
    # Where it was asked for.
    channel_id: int
    thread: str | None
    message: str | None
    to_channel_id: int
    to_thread: str | None
    text: str
    id: int = 0
