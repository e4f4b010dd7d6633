"""What the bot asks one person, when they seem to mean a yes or a no."""

from collections.abc import Sequence

from minutebook.bot.events import APPROVE
from minutebook.bot.reply import Block, Button, Reply, Style
from minutebook.bot.wording.blocks import how, small
from minutebook.bot.wording.cards import exact_id
from minutebook.bot.wording.changes import featured, featured_in, in_brief, on_a_card
from minutebook.bot.wording.text import mention, paragraphs, plain, typed
from minutebook.storage.records.pack import Change
from minutebook.storage.records.places import Account
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.records.talk import Errand


def _one_press(blocks: Sequence[Block | str], button: Button, to: str, buttons: bool) -> Reply:
    way = f"Press **{button.label}**" if buttons else f"React {APPROVE} to this message"
    return Reply.of(*blocks, how(f"{way} to {to}."), buttons=[button], card=True, reactions=(APPROVE,))


def confirm_approval(project: Project, proposal: Proposal, *, publishes: bool, buttons: bool) -> Reply:
    blocks = (
        small(f"**Do you approve P{proposal.number}** in {plain(project.title)}? No vote is counted yet."),
        *featured(proposal.changes, on_a_card(proposal.changes, proposal.number)),
    )
    button = Button("Approve", f"approve {exact_id(project, proposal)}", Style.PRIMARY)
    return _one_press(blocks, button, "approve and publish it" if publishes else "approve it", buttons)


def not_counted(account: Account, proposal: Proposal) -> Reply:
    return _in_the_open(account, f"no vote is counted yet. To approve P{proposal.number}, react {APPROVE} on its card.")


def no_objection_yet(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(f"That is not the card, so {name} is not blocked. To object, say {typed(f'reject {name} REASON')}.")


def lapsed(project: Project, proposal: Proposal) -> Reply:
    """In place of a confirmation, whose text may have been edited out or erased."""
    how = {State.WAITING: "has been amended since", State.PUBLISHED: "is agreed"}.get(proposal.state, "is closed")
    return Reply(f"P{proposal.number} in {plain(project.title)} {how}.")


def _in_the_open(account: Account, text: str) -> Reply:
    """For someone whose direct messages are closed."""
    return Reply(f"{mention(account.name, account.external_id)}, {text}", mentions=(account.external_id,))


def too_late(proposal: Proposal) -> str:
    return f"P{proposal.number} is already agreed, in r{proposal.revision}, so an objection no longer blocks it."


def no_revert(proposal: Proposal, cause: Reply) -> Reply:
    return Reply(f"{too_late(proposal)}\n{cause.text}")


def offer_revert(project: Project, proposal: Proposal, undoing: tuple[Change, ...], *, buttons: bool) -> Reply:
    text = f"{too_late(proposal)} You can ask {plain(project.title)} to undo it: {in_brief(undoing)}"
    button = Button("Propose the revert", f"revert {exact_id(project, proposal)}", Style.PRIMARY)
    return _one_press([text], button, "propose that", buttons)


def how_to_revert(account: Account, proposal: Proposal) -> Reply:
    return _in_the_open(account, f"{too_late(proposal)} To undo it, say {typed(f'revert r{proposal.revision}')}.")


def _answer_here(question: str, project: Project, proposal: Proposal, what: str) -> Reply:
    """It quotes nothing, since it stays when the proposal's text is erased."""
    return Reply(
        paragraphs(
            f"**{question} P{proposal.number}** in {plain(project.title)}?",
            f"Answer here, if you like. I will show you your {what} before it goes on the card.",
        )
    )


def ask_why(project: Project, proposal: Proposal) -> Reply:
    return _answer_here("Why do you object to", project, proposal, "reason")


def how_to_say_why(account: Account, proposal: Proposal) -> Reply:
    return _in_the_open(account, f"to put your reason on the card, say {typed(f'reason P{proposal.number}: TEXT')}.")


def ask_concern(project: Project, proposal: Proposal, lead: str = "") -> Reply:
    reply = _answer_here("What is your concern about", project, proposal, "concern")
    return Reply(paragraphs(lead, reply.text))


def how_to_raise(account: Account, proposal: Proposal) -> Reply:
    command = typed(f"concern P{proposal.number}: TEXT")
    return _in_the_open(account, f"to leave a concern on the card, say {command}. It blocks nothing.")


def offer_concern(project: Project, proposal: Proposal, refusal: Reply) -> Reply:
    command = typed(f"concern P{proposal.number}: TEXT")
    return Reply.of(
        f"{refusal.text}\nYou can still leave a concern on its card, which blocks nothing.",
        how(f"Say {command}."),
        buttons=[Button("Leave a concern", f"concern {exact_id(project, proposal)}")],
    )


def asked_in_private() -> Reply:
    return Reply("I have sent you a direct message. Tell me your concern there.")


def own_words(errand: Errand, changes: Sequence[Change], *, lead: str, label: str, unsure: bool) -> Reply:
    """`unsure` is for words that may have been about something else."""
    buttons = [Button(label, f"do {errand.id}", Style.PRIMARY), Button("Cancel", f"cancel {errand.id}")]
    way = "Nothing happens until you confirm."
    if unsure:
        command = f"cancel {errand.id} and answer"
        buttons.append(Button("It was about something else", command))
        way += f" Was it about something else? Say {typed(command)}."
    return Reply.of(small(lead), *featured_in(errand.shown, changes), how(way), buttons=buttons, card=True)
