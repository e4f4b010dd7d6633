"""What the bot says about the team's repository, in chat and in its commits."""

import re
from collections.abc import Sequence

from minutebook.bot.formats import layout
from minutebook.bot.formats.survey import Diverged, Unusable
from minutebook.bot.formats.text import one_line
from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import counted, gist, listed, paragraphs, plain, quoted, typed
from minutebook.storage.git.address import pull_request_link
from minutebook.storage.records.git import Commit
from minutebook.storage.records.pack import Change, ItemChange, Kind, Pack, PurposeChange, Revision, Who
from minutebook.storage.records.projects import Project
from minutebook.storage.records.upstream import Upstream

OPERATOR = "the operator"
_MEND = "Until that is mended it is left out: it must be text, and a skill needs a plain name and a description."
PACK_GONE = "The file was removed, or is no longer a text file."
_LONGEST_GIST = 60
# For an item that is added, changed and removed.
_VERBS = {
    Kind.DECISION: ("Decide", "Amend", "Retire"),
    Kind.QUESTION: ("Ask", "Update a question", "Close a question"),
    Kind.BOUNDARY: ("Keep out", "Amend a boundary", "Lift a boundary"),
}
# What hosts and CI act on: "closes #4", "fixes ENG-12", an issue's URL, "@kim", "[skip ci]", "***NO_CI***".
_DISARMED = (
    (r"[*`]", ""),
    (r"\[", "("),
    (r"\]", ")"),
    (r"\w+://\S+", "(link)"),
    (r"[#!]+(?=\d)", " no. "),
    (r"[#@]+(?=\w)", " "),
    (r"(?<=\w)-(?=\d)(?<!\d-)", "\N{NON-BREAKING HYPHEN}"),
)


def subject(slug: str, revision: Revision) -> str:
    """Such as "Decide: We deploy on Wednesdays (team D77, r19)". Of several changes, a new decision leads."""
    changes = sorted(revision.changes, key=lambda each: not _is_new_decision(each))
    ids = listed([each.item.id for each in changes if isinstance(each, ItemChange)], most=3)
    return f"{_brief(changes[0]) if changes else 'Publish'} ({slug} {ids + ', ' if ids else ''}r{revision.number})"


def _is_new_decision(change: Change) -> bool:
    return isinstance(change, ItemChange) and not change.before and change.item.kind is Kind.DECISION


def _brief(change: Change) -> str:
    if isinstance(change, PurposeChange) and change.after:
        return f"Set the purpose: {_disarmed(change.after)}"
    if not isinstance(change, ItemChange):
        return f"Change the {change.type}"
    added, changed, removed = _VERBS[change.item.kind]
    return f"{removed if not change.after else changed if change.before else added}: {_disarmed(change.item.text)}"


def _disarmed(text: str) -> str:
    """The start of its first line, with nothing left in it that a host would act on."""
    text = one_line(text.strip().partition("\n")[0], 4 * _LONGEST_GIST)
    text = "".join(filter(str.isprintable, text))
    for pattern, harmless in _DISARMED:
        text = re.sub(pattern, harmless, text)
    return one_line(text, _LONGEST_GIST).rstrip(".。:：")


def trailers(revision: Revision) -> tuple[tuple[str, str], ...]:
    return (
        *([("Proposal", f"P{revision.proposal}")] if revision.proposal else []),
        ("Proposed-by", _signed(revision.proposer)),
        *(("Approved-by", _signed(who)) for who in revision.approvers),
    )


def _signed(who: Who) -> str:
    return f"{who.name} ({who.handle})" if who.handle else who.name


def repair_subject(slug: str, pack: Pack) -> str:
    return f"{slug}: put back r{pack.revision} as it was approved"


def merge_subject(branch: str) -> str:
    return f"Merge {branch} into {layout.bot_branch(branch)}"


def git_author(commit: Commit) -> str:
    return f"{commit.author[:60]} (in Git, {commit.id[:7]})"


def edit_not_proposed(commit: Commit, reason: str, path: str = "") -> Reply:
    """`reason` is Markdown. `path` is of a decision's file, whose name is anyone's text."""
    name = gist(path.rpartition("/")[2].encode(errors="replace").decode(), 80) if path else "`PACK.md`"
    return Reply(
        paragraphs(
            f"{gist(commit.author, 60)} edited {name} in commit `{commit.id[:7]}`, "
            "and I can't turn that into a proposal:",
            quoted(reason),
            f"The pack is unchanged, and the edit stays in that commit. Edit again, or say {typed('propose TEXT')}.",
        )
    )


def recovered(revisions: Sequence[Revision]) -> Reply:
    first, last = revisions[0].number, revisions[-1].number
    which = f"r{last}" if first == last else f"r{first} to r{last}"
    return Reply(
        f"The repository had {which}, which I lacked, so the pack is now r{last}. "
        f"{typed(f'changes r{first - 1}')} shows what came with that."
    )


def unusable(slug: str, error: Unusable) -> str:
    """Plain text, for the operator as much as for the team."""
    file = layout.revision_path(slug, error.number)
    if isinstance(error, Diverged):
        return (
            f"{file} {error}. To keep the repository's history and send this database's later revisions "
            f"back for review, run: minutebook project repo {slug} URL --adopt"
        )
    remedy = "Upgrade minutebook." if "newer" in str(error) else "Restore it from Git's history."
    return f"{file} {error}. {remedy}"


def stopped(problem: str) -> Reply:
    return Reply(
        paragraphs(
            "I am publishing nothing until the repository and my records agree, so that no revision number "
            "is used twice. Votes still count. For whoever runs me:",
            quoted(plain(problem)),
        )
    )


def policy_reset(number: int) -> Reply:
    return Reply(f"Whoever runs me has reset the change rule, in r{number}. {typed('policy')} shows it.")


def unreachable() -> Reply:
    # Git's own words name hosts and paths, which are the operator's business.
    return Reply(
        "I can't bring the repository up to date, and I keep trying. Approved revisions are safe with me. "
        "Whoever runs me will see the cause in `minutebook project list`."
    )


def behind(project: Project, upstream: Upstream) -> str:
    """For a team's branch that lacks revisions, or else changes to work, facts or skills."""
    own = layout.bot_branch(upstream.branch)
    link = pull_request(project, upstream)
    remedy = f"[Open the pull request](<{link}>) from {plain(own)}." if link else f"Merge {plain(own)} into it."
    gap = f"{counted(upstream.behind, 'revision')} behind the pack" if upstream.behind else "behind on work or facts"
    said = f"Of my last push to it, the host said:\n{quoted(plain(upstream.declined))}" if upstream.declined else ""
    return paragraphs(f"The branch {plain(upstream.branch)} is {gap}. {remedy}", said)


def pull_request(project: Project, upstream: Upstream) -> str:
    """The link. It names no revision, since later ones join the same pull request."""
    title = f"Update the Context Pack of {project.slug}"
    body = f"Changes made in chat to `{layout.folder(project.slug)}`. Each revision's commit names who approved it."
    return pull_request_link(project.repository, layout.bot_branch(upstream.branch), upstream.branch, title, body)


def refused(refusal: str) -> str:
    return f"The repository's host refuses my pushes, and I keep trying. It said:\n{quoted(plain(refusal))}"


def both_declined(branch: str, refusal: str) -> str:
    return (
        f"The repository declined pushes to both {branch} and {layout.bot_branch(branch)}. It said:\n{refusal}\n"
        "For a rule on signatures, committers or messages, set MINUTEBOOK_GIT_SIGNING_KEY, MINUTEBOOK_GIT_NAME and "
        "MINUTEBOOK_GIT_EMAIL, or MINUTEBOOK_GIT_MESSAGE_SUFFIX."
    )


def declined(upstream: Upstream) -> str:
    own = layout.bot_branch(upstream.branch)
    return f"Pushes go to {own}. Of {upstream.branch}, the host said:\n{upstream.declined}"


def cannot_sign(cause: str) -> str:
    return (
        f"Commits cannot be signed, so none is made: {cause} Set MINUTEBOOK_GIT_SIGNING_KEY to the path of an SSH key "
        "that only the bot's user can read, and that has no passphrase or is in an agent."
    )


def detoured(project: Project, upstream: Upstream) -> Reply:
    return Reply(
        f"I may not push to {plain(upstream.branch)}, so I use a branch of my own. {behind(project, upstream)}"
    )


def renamed(old: str, new: str) -> Reply:
    return Reply(f"The repository's default branch is now {plain(new)}, so I push there and no longer to {plain(old)}.")


def branch_gone(slug: str, branch: str) -> str:
    return (
        f"The repository no longer has the branch {branch}. Push it again, or choose another: "
        f"minutebook project repo {slug} URL --branch NAME (without --branch, the repository's default)"
    )


def namesake(slug: str) -> str:
    return (
        f"{layout.folder(slug)} in the repository is kept by a bot in other channels, and the two packs would merge. "
        "Give this bot another repository, or a branch without that folder (--branch NAME). "
        f"If this bot replaces the other, run: minutebook project repo {slug} URL --adopt"
    )


def unconfirmed(slug: str, channels: Sequence[str]) -> str:
    return (
        f"the pack in {layout.folder(slug)} would be shown to {listed([f'#{name}' for name in channels], most=10)}, "
        f"and a private pack or channel needs a confirmation. If they are its rightful readers, run: "
        f"minutebook project repo {slug} URL --adopt"
    )


def unconfirmed_clone(slug: str) -> str:
    return (
        f"repos/{slug}.git is left from an earlier database, and may be another channel's. If it is this one's, run: "
        f"minutebook project give {slug} CHANNEL. If not, move that folder out of repos/."
    )


def not_pushing(problem: str) -> Reply:
    return Reply(
        paragraphs(
            "I have stopped pushing to the repository. Approved revisions are safe with me. For whoever runs me:",
            quoted(plain(problem)),
        )
    )


def put_back(commit: Commit) -> Reply:
    return Reply(
        f"{gist(commit.author, 60)} removed an approved change in commit `{commit.id[:7]}`, so I am putting it back. "
        f"To undo a decision, say {typed('propose remove ID')}."
    )


def files_unread(paths: Sequence[str]) -> Reply:
    return Reply(f"I can't read {listed([gist(path, 120) for path in paths], most=3)} in the repository. {_MEND}")


def parts_skipped(parts: Sequence[str]) -> Reply:
    return Reply(
        f"I could not bring {listed([plain(part) for part in parts])} up to date in the repository. The rest goes on, "
        "and I keep trying. Whoever runs me will see the cause in `minutebook doctor`."
    )


def failing(upstream: Upstream) -> str:
    return f"Failing since {upstream.failing_since:%Y-%m-%d %H:%M} UTC: {upstream.problem}"


def part_left_out(part: str, cause: str) -> str:
    return f"Skipped {part}, and will try again: {cause}"


def file_left_out(path: str) -> str:
    return f"{path!r} cannot be read. {_MEND}"


def fault(error: Exception) -> str:
    """Only its kind, since its message may quote anything."""
    return f"minutebook met an unexpected {type(error).__name__}. The log has its traceback; please report it."
