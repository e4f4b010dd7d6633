"""Hand-off cards."""

from collections.abc import Sequence

from minutebook.bot.features.work.formats.handoffs import Handoff, State
from minutebook.bot.features.work.formats.permissions import Permissions
from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.text import bullets, day, gist, listed, mention, paragraphs, plain, quoted, typed, vetted

_MOST_LINES = 20


def _permissions(permissions: Permissions) -> str:
    kinds = (("read", permissions.read), ("write", permissions.write), ("actions", permissions.actions))
    return "; ".join(f"{kind} {', '.join(map(vetted, names))}" for kind, names in kinds if names) or "none"


def _named(name: str, external_id: str | None) -> str:
    return mention(name, external_id) if external_id else vetted(name)


def _command(verb: str, card: Handoff) -> str:
    return f"handoff {verb} {card.id}"


def terms(card: Handoff, receiver_id: str | None = None) -> str:
    given = card.terms
    texts = (("Task", given.task), ("Basis", given.basis), ("Done criteria", given.done_criteria))
    receiver = _named(given.receiver.name, receiver_id)
    return paragraphs(
        f"**Hand-off {plain(card.id)}** · from {vetted(given.giver.name)} to {receiver}"
        + (f" · under {plain(given.under)}" if given.under else ""),
        *(f"{label}:\n{quoted(vetted(text))}" for label, text in texts),
        f"Deadline: {day(given.deadline)}\nPermissions: {_permissions(given.permissions)}",
    )


def shown(card: Handoff, slug: str, receiver_id: str | None = None, *, from_git: bool = False) -> Reply:
    """`receiver_id` is the receiver's account where it is shown, if they are to be notified."""
    source = "It came as a file in Git, where anyone who can push may put any name to it." if from_git else ""
    if card.state is not State.OFFERED:
        return Reply(paragraphs(terms(card), _result(card, f"It is {card.state}.")), card=True)
    accept, decline = _command("accept", card), _command("decline", card)
    hint = f"Say {typed(accept)}, {typed(f'{accept} as work')} to open a work item for it, or {typed(decline)}."
    # A button names the project, since it may be pressed after the channel has moved to another.
    there = f"{slug}/{card.id}" if len(slug) + len(card.id) < 60 else card.id
    buttons = (
        Button("Accept", f"handoff accept {there}", Style.PRIMARY),
        Button("Accept as work", f"handoff accept {there} as work"),
        Button("Decline", f"handoff decline {there}"),
    )
    mentions = (receiver_id,) if receiver_id else ()
    return Reply.of(terms(card, receiver_id), source, how(hint), buttons=buttons, mentions=mentions, card=True)


def _result(card: Handoff, sentence: str) -> str:
    opened = f" Its work item is W{card.opened}." if card.opened else ""
    return paragraphs(sentence + opened, card.reason and quoted(vetted(card.reason)))


def answered(card: Handoff, told_id: str | None = None) -> Reply:
    """`told_id` is the other party's account where it is shown."""
    withdrawn = card.state is State.WITHDRAWN
    giver = _named(card.terms.giver.name, None if withdrawn else told_id)
    receiver = _named(card.terms.receiver.name, told_id if withdrawn else None)
    # Not "Kim's agent has accepted": it may have been Kim.
    sentence = f"{plain(card.id)} is {card.state}: {vetted(card.terms.task, 60)} · from {giver} to {receiver}."
    return Reply(_result(card, sentence), mentions=(told_id,) if told_id else ())


def given(card: Handoff) -> Reply:
    return Reply(f"{plain(card.id)} is offered to {vetted(card.terms.receiver.name)}.")


def line(card: Handoff) -> str:
    given = card.terms
    who = f"{vetted(given.giver.name)} to {vetted(given.receiver.name)}"
    return f"**{plain(card.id)}** {vetted(given.task, 100)} · {who} · {card.state} · due {day(given.deadline)}"


def _form() -> str:
    return typed("handoff to @kim; task: TEXT; basis: TEXT; done: TEXT; deadline: friday; permissions: read docs")


def listing(cards: Sequence[Handoff]) -> Reply:
    lines = [line(card) for card in cards[:_MOST_LINES]]
    lines += [f"and {len(cards) - _MOST_LINES} more"] if cards[_MOST_LINES:] else []
    return Reply(bullets(lines) or f"No hand-off is under way. Give one with {_form()}.")


def incomplete(missing: Sequence[str]) -> Reply:
    return Reply(
        f"The card is refused: it has no {listed(missing, 'and no', 8).replace(', ', ', no ')}. Write {_form()}."
    )


def only_your_own() -> Reply:
    return Reply("A card is from whoever gives it. Leave out “from”.")


def one_receiver() -> Reply:
    return Reply("A card goes to one person, or to their agent: “to @kim” or “to @kim's agent”.")


def cannot_receive(name: str) -> Reply:
    return Reply(f"{vetted(name)} may not write to this project's repository, and so cannot take a card.")


def no_such_card(name: str) -> Reply:
    return Reply(f"There is no card {gist(name, 40)} in this project. {typed('handoff')} lists those under way.")


def id_taken(name: str, free: str) -> Reply:
    return Reply(f"The id {plain(name)} is taken. Use {free}.")


def wider(extra: Permissions, under: str) -> Reply:
    if not under:
        return Reply(f"No card can grant {_permissions(extra)}: only a person votes. Leave that out.")
    return Reply(f"A card is never wider than its giver's, and {plain(under)} does not grant: {_permissions(extra)}.")


def chain_too_long(most: int) -> Reply:
    return Reply(f"That chain of cards is longer than {most}, or goes in a circle. Ask a person for a new card.")


def not_in_force(card: Handoff) -> Reply:
    return Reply(f"{plain(card.id)} is {card.state}, and only an accepted card grants anything.")


def not_the_receiver(card: Handoff) -> Reply:
    return Reply(f"{plain(card.id)} is for {vetted(card.terms.receiver.name)}. Only they can answer it or act for it.")


def not_the_giver(card: Handoff) -> Reply:
    return Reply(f"Only {vetted(card.terms.giver.name)}, who gave {plain(card.id)}, can withdraw it.")


def too_late(card: Handoff) -> Reply:
    if card.state is State.OFFERED:
        return Reply(f"{plain(card.id)} has not been accepted. Say {typed(_command('accept', card))} first.")
    return Reply(f"{plain(card.id)} is {card.state} already.")


def another_card(under: str, card: Handoff) -> Reply:
    return Reply(f"While you act for {plain(under)}, you cannot answer {plain(card.id)}.")


def name_the_card(held: Sequence[Handoff]) -> Reply:
    names = listed([plain(card.id) for card in held])
    return Reply(f"You hold {names}. Name the card under which you give this one, as “under”.")


def action_not_granted(under: str, action: str) -> Reply:
    return Reply(f"{plain(under)} does not grant the action “{plain(action)}”. Ask its giver for a card that does.")


def path_not_granted(under: str, path: str) -> Reply:
    return Reply(f"{plain(under)} does not let you write {gist(path)}. Ask its giver for a card that does.")


def terms_are_fixed(card: Handoff) -> Reply:
    return Reply(
        f"The terms of {plain(card.id)} were edited in Git. They are fixed once a card is given, so I put them "
        f"back. Say {typed(_command('withdraw', card))} and give a new card."
    )
