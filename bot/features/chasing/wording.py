"""Requests, reminders and outcomes, and the answers to the commands that steer them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from urllib.parse import quote

from minutebook.bot.features.chasing import rules
from minutebook.bot.reply import Block, Button, Reply, Style
from minutebook.bot.wording.blocks import how, row, small
from minutebook.bot.wording.cards import exact_id, object_button, under_review
from minutebook.bot.wording.changes import in_brief, on_a_card
from minutebook.bot.wording.text import bullets, counted, day, listed, mention, paragraphs, plain, quoted, typed
from minutebook.storage.records.notices import Notice, Occasion
from minutebook.storage.records.places import Account
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State, Vote

# A message about several gives this many in full, with buttons, and this many more in a line each.
_IN_FULL, _IN_BRIEF = 5, 15
_LONGEST_IN_FULL = 600


@dataclass(frozen=True, slots=True)
class Matter:
    """One proposal, as it stands for the reader of a notice."""

    notice: Notice
    project: Project
    proposal: Proposal
    # Who asked, nudged, objected or withdrew it.
    by: str
    can_vote: bool
    # Theirs, on the latest text that they voted on.
    vote: Vote | None
    # The objection that the notice tells of: its reason if they may read that, or None once it is lifted.
    objection: str | None = None

    @property
    def name(self) -> str:
        return f"P{self.proposal.number}"

    @property
    def is_open(self) -> bool:
        return self.proposal.state is State.WAITING and self.notice.version == self.proposal.version

    @property
    def has_voted(self) -> bool:
        return self.vote is not None and self.vote.version == self.proposal.version

    @property
    def asks(self) -> bool:
        return self.is_open and self.notice.occasion in (*rules.ASKING, Occasion.LISTED) and not self.has_voted


def _linked(label: str, link: str | None) -> str:
    return f"[{label}](<{quote(link, safe=':/?#@!$&+,;=%')}>)" if link else label


def _why(matter: Matter) -> str:
    notice, name, by = matter.notice, matter.name, plain(matter.by)
    match notice.occasion:
        case Occasion.CHANGE:
            change = "is back for review" if matter.proposal.sent_back_by else "has been amended"
            if matter.proposal.set_apart:
                change = "goes on without what was objected to"
            if matter.vote is None or matter.has_voted:
                return f"{name} {change}."
            did, vote = ("approved", "approval") if matter.vote.approve else ("objected to", "objection")
            return f"{name}, which you {did}, {change}. Your {vote} no longer counts."
        case Occasion.NUDGE:
            return f"{by} reminds you of {name}."
        case Occasion.REMINDER if notice.at >= rules.last_call_from(matter.proposal):
            return f"Last reminder: {name} waits for you, and expires soon."
        case Occasion.REMINDER:
            return f"Reminder: {name} waits for you."
    return f"{by} asks you to look at {name}." if by else f"You are asked to review {name}."


def _way_out() -> str:
    return f"To pause my reminders, say {typed('away until DATE')} or {typed('notify off')}."


def _difference(matter: Matter) -> str:
    return matter.notice.difference and f"What changed:\n{quoted(matter.notice.difference)}"


def above_request(matter: Matter) -> str:
    talk = matter.notice.link and _linked("Open the discussion.", matter.notice.link)
    way_out = _way_out() if matter.notice.occasion is Occasion.REMINDER else ""
    return paragraphs(" ".join(filter(None, (_why(matter), talk, way_out))), _difference(matter))


def _standing(matter: Matter) -> str:
    proposal, by = matter.proposal, plain(matter.by)
    if matter.notice.occasion is Occasion.OUTCOME and proposal.state is State.WITHDRAWN and by:
        return f"was withdrawn by {by}"
    if proposal.state is not State.WAITING:
        return _state(proposal)
    if not matter.is_open:
        return "has been amended since"
    if matter.notice.occasion is Occasion.OBJECTION:
        return f"is no longer blocked by {by}" if matter.objection is None else f"is blocked by {by}'s objection"
    if matter.has_voted and matter.vote:
        return "has your approval" if matter.vote.approve else "has your objection"
    return "expires soon" if matter.notice.at >= rules.last_call_from(proposal) else "waits"


def _state(proposal: Proposal) -> str:
    return {
        State.WAITING: "is up for review",
        State.PUBLISHED: f"is agreed, in r{proposal.revision}" if proposal.revision else "is approved",
        State.WITHDRAWN: "was withdrawn",
        State.EXPIRED: "has expired, not agreed",
        State.OVERTAKEN: "is closed, since another change to the pack came first",
    }[proposal.state]


def _brief(proposal: Proposal) -> str:
    return f": {in_brief(proposal.changes)}" if proposal.changes else "."


def _title(matter: Matter) -> str:
    return f"**{_linked(matter.name, matter.notice.link)}** in {plain(matter.project.title)}"


def _in_a_line(matter: Matter) -> str:
    own = matter.notice.occasion in (Occasion.OUTCOME, Occasion.OBJECTION)
    if not matter.is_open or matter.objection is None:
        return f"{'Your ' * own}{_title(matter)} {_standing(matter)}{_brief(matter.proposal)}"
    # After "objection:", the proposal's text would read as the objection.
    news = f"Your {_title(matter)} ({in_brief(matter.proposal.changes)}) {_standing(matter)}"
    news += f":\n{quoted(matter.objection)}\n" if matter.objection else "."
    return f"{news}\nTalk it over at its card. There you can say {typed(f'amend {matter.name}: TEXT')}."


def _in_full(matter: Matter, buttons: Sequence[Button], *, headed: bool) -> list[Block]:
    """`headed` is for a message whose first line has said that it is a reminder."""
    proposal, notice, ref = matter.proposal, matter.notice, f"{matter.project.slug}/{matter.name}"
    plainly = (
        notice.occasion is Occasion.LISTED
        or (notice.occasion is Occasion.REQUEST and not matter.by)
        or (notice.occasion is Occasion.REMINDER and headed and notice.at < rules.last_call_from(proposal))
    )
    heading = f"{_title(matter)}, proposed by {plain(proposal.proposer_name)}." + (
        "" if plainly else f" {_why(matter)}"
    )
    way = how(f"Say {typed(f'approve {ref}')} or {typed(f'reject {ref} REASON')}.")
    if not matter.can_vote:
        concern, suggest = typed(f"concern {ref}: TEXT"), typed(f"suggest {ref}: TEXT")
        way = small(f"You are not one of its approvers. Give your view at its card, or say {concern} or {suggest}.")
    return [row(paragraphs(heading, _difference(matter), under_review(proposal)), *buttons), way]


def _buttons(matter: Matter, *, one_project: bool) -> list[Button]:
    name = matter.name if one_project else f"{matter.project.slug}/{matter.name}"
    exact = exact_id(matter.project, matter.proposal)
    return [
        Button(f"Approve {name}", f"approve {exact}", Style.PRIMARY),
        Button(f"Reject {name}", f"reject {exact}", Style.DANGER),
        *object_button(matter.project, matter.proposal, f"Object to one in {name}…"),
    ]


def letter(matters: Sequence[Matter]) -> Reply:
    """For news, and for several proposals at once. Only a text that is shown in full has buttons."""
    if not matters:
        return Reply("This was about a project that you have left.")
    asking = [each for each in matters if each.asks]
    short = (m for m in asking if len(on_a_card(m.proposal.changes, m.proposal.number)) <= _LONGEST_IN_FULL)
    full = asking if len(asking) == 1 else list(short)[:_IN_FULL]
    rest = sorted((each for each in matters if each not in full), key=lambda each: not each.asks)
    lines = [_in_a_line(each) for each in rest[:_IN_BRIEF]]
    if len(rest) > _IN_BRIEF:
        lines.append(f"and {len(rest) - _IN_BRIEF} more. Say {typed('mine')} for all that waits for you.")
    reminding = any(each.notice.occasion is Occasion.REMINDER for each in matters)
    heading = f"{'Reminder: ' * reminding}{counted(len(asking), 'proposal')} wait for you." if asking[1:] else ""
    one_project = len({each.project.id for each in full}) == 1
    blocks = (
        block
        for each in full
        for block in _in_full(
            each, _buttons(each, one_project=one_project) if each.can_vote else (), headed=bool(heading)
        )
    )
    listing = bullets(lines) if matters[1:] else "".join(lines)
    return Reply.of(heading, *blocks, listing, small(_way_out() if reminding else ""))


def no_vote_by_reaction(example: Matter) -> Reply:
    command = typed(f"approve {example.project.slug}/{example.name}")
    return Reply(f"That message is about several proposals, so a reaction there is no vote. Name one, as in {command}.")


def at_the_card(account: Account, matter: Matter, others: int) -> Reply:
    """All in the channel read it, so it holds nobody's words and names no other proposal."""
    news = f"{matter.name} waits for you" if matter.asks else f"{matter.name} {_standing(matter)}"
    more = f" Say {typed('mine')} for the rest." if others else ""
    text = f"{mention(account.name, account.external_id)}, {news}. I cannot send you direct messages.{more}"
    return Reply(text, mentions=(account.external_id,))


def in_the_channel(proposal: Proposal, link: str | None) -> Reply:
    name = _linked(f"P{proposal.number}", link)
    where = " in a thread" if proposal.state is State.WAITING else ""
    return Reply(f"**{name}** by {plain(proposal.proposer_name)} {_state(proposal)}{where}{_brief(proposal)}")


def who_is_away(away: Sequence[tuple[str, date]]) -> str:
    names = [f"{plain(name)} until {day(until)}" for name, until in away]
    return f"Away: {listed(names, most=6)}." if names else ""


def _names(accounts: Sequence[Account]) -> str:
    return listed([plain(each.name) for each in accounts], most=rules.MOST_NAMED)


def would_write(verb: str, accounts: Sequence[Account], proposal: Proposal) -> str:
    return f"{verb} {_names(accounts)}, in a direct message, about P{proposal.number}{_brief(proposal)}"


def written(verb: str, accounts: Sequence[Account], proposal: Proposal, left_out: Sequence[str]) -> Reply:
    done = [f"I am {verb} {_names(accounts)} about P{proposal.number}."] if accounts else []
    return Reply(" ".join([*done, *left_out]))


def is_muted(account: Account) -> str:
    return f"{plain(account.name)} has switched my messages off."


def is_away(account: Account, until: date) -> str:
    return f"{plain(account.name)} is away until {day(until)}, and will be asked after that."


def cannot_read(name: str) -> str:
    return f"{plain(name)} cannot read this project. Add them to one of its channels first."


def has_voted(account: Account) -> str:
    return f"{plain(account.name)} has voted already."


def is_the_proposer(account: Account) -> str:
    return f"{plain(account.name)} proposed it."


def was_asked(account: Account, proposal: Proposal) -> str:
    return f"{plain(account.name)} has been asked already. To remind them, say {typed(f'nudge P{proposal.number}')}."


def was_reminded(account: Account) -> str:
    return f"{plain(account.name)} has had a reminder in the last day, and I send no more than one."


def nudged_enough(account: Account) -> str:
    return f"{plain(account.name)} has been nudged {rules.MOST_NUDGES} times about it. Ask them yourself."


def name_people(ref: str) -> Reply:
    example = typed(f"ask @kim {ref}")
    return Reply(f"Mention each person, up to {rules.MOST_NAMED} and no groups, as in {example}.")


def locked_out(proposal: Proposal) -> Reply:
    cause = f"No reminder would help P{proposal.number}: the policy can no longer be met."
    return Reply(f"{cause} {typed('policy')} says how to mend that.")


def nobody_to_nudge(proposal: Proposal, objectors: Sequence[str], *, passed: bool) -> Reply:
    name = f"P{proposal.number}"
    if objectors:
        who = listed([plain(each) for each in objectors])
        return Reply(f"{name} is blocked, so more approvals would not help. Talk it over with {who}, or amend it.")
    if passed:
        return Reply(f"{name} has its approvals, so there is nobody to remind.")
    return Reply(f"Any approver can approve {name}, so tell me whom to ask, as in {typed(f'ask @kim {name}')}.")


def would_notify(*, on: bool) -> str:
    return f"{'Start' if on else 'Stop'} my direct messages to you about proposals."


def notifying(*, on: bool) -> Reply:
    if on:
        return Reply(f"I will write to you when a proposal needs you. To stop that, say {typed('notify off')}.")
    return Reply(
        "I will not write to you about proposals, even when one cannot pass without you. "
        f"{typed('mine')} shows what waits, and {typed('notify on')} undoes this."
    )


def would_be_away(until: date) -> str:
    return f"Mark you as away up to and including {day(until)}. Cards that wait for you will say so."


def away(until: date, back_at: datetime) -> Reply:
    return Reply(
        f"You are away from now through {day(until)}, and cards that wait for you say so. "
        f"I will keep my requests for the morning of {day(back_at.date())}. "
        f"If you return sooner, say {typed('away off')}."
    )


def bad_absence() -> Reply:
    return Reply(f"Give your last day away, from today to a year ahead, as in {typed('away until friday')}.")


def unreadable_absence(when: str) -> Reply:
    return Reply(f"I can't read a date in “{plain(when)}”. {bad_absence().text}")


def only_from_now(last_day: date | None = None) -> Reply:
    until = f"{last_day.day} {last_day:%B}" if last_day else "DATE"
    return Reply(f"I can only mark you as away from now on. When you leave, say {typed(f'away until {until}')}.")


def would_be_back() -> str:
    return "Mark you as back, so that I ask you about proposals again."


def back(*, was_away: bool) -> Reply:
    return Reply("Welcome back. I will ask you about whatever waits." if was_away else "You were not marked as away.")
