"""Brings a project's clone, and then its remote, level with the database.

Nothing is remembered of what is half done: each pass looks at the files and makes the commits that they
lack. So a crash, a deleted clone and other people's commits all come to the same thing.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Concatenate, ParamSpec, TypeVar

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import repository as actions
from minutebook.bot.formats import layout
from minutebook.bot.formats.layout import Line
from minutebook.bot.formats.survey import Unusable
from minutebook.bot.jobs import SyncRepository
from minutebook.bot.reads.repository import unpushed
from minutebook.bot.repository_jobs import Exchange
from minutebook.bot.wording import repository as wording
from minutebook.bot.workers import repository_keeper as keeper
from minutebook.bot.workers import repository_pack as pack
from minutebook.bot.workers.repository_branch import follow
from minutebook.bot.workers.repository_pack import Survey
from minutebook.bot.workers.repository_parts import (
    EDITS,
    NEWS,
    NeedsOperator,
    Repository,
)
from minutebook.storage.git.clone import LOCAL, REMOTE, Tree, blob_id, ids_of
from minutebook.storage.git.damage import is_damaged, may_be_damage, set_aside
from minutebook.storage.git.process import GitError, RemoteError, SigningError
from minutebook.storage.git.remote import Push, Remote
from minutebook.storage.git.stamps import stamps
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.git import NewCommit
from minutebook.storage.records.upstream import Upstream
from minutebook.storage.store import StoreUnavailable

P = ParamSpec("P")
T = TypeVar("T")
log = structlog.get_logger()

# How long a remote that does not answer may hold up publication.
_HOLD_SECONDS = 20.0
# How often a push that lost a race is rebuilt at once, before it waits like any failure.
_RACES = 3
_COMMITS_HEARD = 200

CONTRIBUTORS, LISTENERS = hooks.contributor, hooks.hears_commits


async def attempt(repository: Repository, job: SyncRepository | Exchange) -> bool:
    """Does the job, records how it went and sets the timer for the next, whatever it raised. False if it failed."""
    project, store = repository.project, repository.store
    repository = replace(repository, skipped={})
    if project.holding:
        # After a start, and so after any crash, every file is looked at again.
        repository.clone.forget()
    try:
        await on_sound_clone(repository, _exchange if isinstance(job, Exchange) else _commit)
    except StoreUnavailable:
        raise
    except Unusable as error:
        log.error("repository unusable", project=project.slug, revision=error.number, cause=str(error))
        await store.write(actions.failed, job, wording.unusable(project.slug, error), stop=True)
    except NeedsOperator as error:
        log.error("repository needs the operator", project=project.slug, cause=str(error))
        await store.write(actions.failed, job, str(error), stop=error.stop, urgent=True)
    except SigningError as error:
        log.error("commits cannot be signed", project=project.slug, cause=str(error))
        await store.write(actions.failed, job, wording.cannot_sign(str(error)))
    except (GitError, OSError) as error:
        log.warning("repository not reached", project=project.slug, cause=str(error))
        refusal = error.refusal if isinstance(error, RemoteError) else ""
        await store.write(actions.failed, job, str(error), refusal=refusal)
    except Exception as error:
        log.exception("repository pass failed", project=project.slug)
        await store.write(actions.failed, job, wording.fault(error))
    else:
        await store.write(actions.passed, job, repository.skipped)
        return True
    return False


async def on_sound_clone(repository: Repository, use: Callable[[Repository], Awaitable[T]]) -> T:
    """If it fails on a damaged clone, it is run again on a new one."""
    clone = repository.clone
    try:
        return await use(repository)
    except (GitError, OSError) as error:
        if not isinstance(error, RemoteError):
            clone.forget()
        if not (may_be_damage(error) and await is_damaged(clone)):
            raise
    async with clone.held("exchange"), clone.held():
        # Another pass may have been first.
        if await is_damaged(clone):
            log.error("the clone is damaged, and is made again", kept_as=str(set_aside(clone)))
            await repository.store.write(actions.note_rebuilt, repository.project.id or None)
    return await use(repository)


async def _commit(repository: Repository) -> None:
    """The part that needs no network. With no remote, the clone is the team's repository."""
    project, clone = repository.project, repository.clone
    async with clone.held():
        tip = "" if await clone.create() else await clone.tip()
        await keeper.vet_clone(repository, tip)
        found = await pack.catch_up(repository, tip)
        await _run(hooks.takes_in, repository, Line.CLONE, found.tree, "")
        if not project.repository:
            await _heed_edits(repository, [found])
            await _tell_listeners(repository, {"": tip} if tip else {})
        tip = await repository.commit(tip, await _drafts(repository, found), local=True)
        if tip != found.tree.commit:
            await _run(hooks.wrote, repository, Line.CLONE, tip, "")
        if not project.repository:
            await _run(hooks.sees_branches, repository, {"": tip}, "", None)
        commits = await pack.commits_of(repository, tip)
        await repository.store.write(actions.record_commits, project.id, commits)


async def _run(
    hook: Iterable[Callable[Concatenate[Repository, P], Awaitable[None]]],
    repository: Repository,
    *args: P.args,
    **kwargs: P.kwargs,
) -> None:
    for function in hook:
        with repository.part(_name_of(function)):
            await function(repository, *args, **kwargs)


def _name_of(function: Callable[..., object]) -> str:
    return f"the {function.__name__.replace('_', ' ')}"


async def _heed_edits(repository: Repository, surveys: Sequence[Survey]) -> None:
    with repository.part(EDITS):
        await pack.propose_edits(repository, surveys)
        await pack.tell_of_undoing(repository, surveys)


async def _exchange(repository: Repository) -> None:
    """Fetches, takes in what is new, and pushes. Local commits go on while it waits for the network."""
    project, clone, store = repository.project, repository.clone, repository.store
    remote = Remote(clone, project.repository)
    async with clone.held("exchange"):
        async with clone.held():
            await clone.create()
        for _ in range(_RACES):
            await remote.fetch(_HOLD_SECONDS if project.holding else None)
            upstream = await store.read(upstream_of, project.id)
            if not upstream.branch:
                upstream = await store.write(actions.follow_branch, project, await remote.default_branch())
            if await _level(repository, remote, upstream):
                return
    raise RemoteError("Other people kept pushing first.")


async def _level(repository: Repository, remote: Remote, upstream: Upstream) -> bool:
    """False if someone else pushed first."""
    project, clone, store = repository.project, repository.clone, repository.store
    tips = await clone.tips()
    local = tips.pop(LOCAL, "")
    heads = {name.removeprefix(REMOTE): tip for name, tip in tips.items()}
    if await _is_level(repository, upstream, heads, local):
        return True
    upstream = await follow(repository, remote, upstream, heads)
    branch, own_branch = upstream.branch, layout.bot_branch(upstream.branch)
    theirs, own = heads.get(branch, ""), heads.get(own_branch, "")

    trees = [await clone.tree(tip, *pack.paths_of(project.slug)) for tip in dict.fromkeys([theirs, own]) if tip]
    await keeper.require_own(repository, trees)
    if theirs != upstream.tip:
        await store.write(actions.record_tip, project, theirs)
    surveys = {}
    for tree in trees:
        surveys[tree.commit] = await pack.catch_up(repository, tree.commit, await pack.survey_of(repository, tree))
    await _heed_edits(repository, list(surveys.values()))
    if project.holding and local not in ("", theirs):
        # A new database may have been given an old clone, with files that were never pushed.
        async with clone.held():
            await _run(hooks.takes_in, repository, Line.CLONE, await clone.branch("", layout.folder(project.slug)), "")
    for line, tip, other in ((Line.TEAM, theirs, local), (Line.BOT, own, theirs)):
        await _run(hooks.takes_in, repository, line, surveys[tip].tree if tip else Tree(clone, "", {}), other)
    await _run(hooks.sees_branches, repository, heads, branch, remote)
    await _tell_listeners(repository, heads)
    await store.write(actions.release, project.id)

    found = await pack.survey(repository, theirs)
    tip = await _build(repository, found)
    detour, declined = False, ""
    if tip != theirs:
        # A branch that has declined is tried again only when there is something new to offer it.
        aside = await _build_aside(repository, own, theirs, branch) if own and upstream.detour else ""
        outcome = Push.DECLINED if aside and aside == own else await remote.push(tip, branch)
        if detour := outcome is Push.DECLINED:
            declined = upstream.declined if aside and aside == own else remote.said
            tip = aside or (await _build_aside(repository, own, theirs, branch) if own else tip)
            outcome = Push.DONE if tip == own else await remote.push(tip, own_branch)
        if outcome is Push.DECLINED:
            refusal = "\n".join(dict.fromkeys([declined, remote.said])).strip()
            raise RemoteError(wording.both_declined(branch, refusal), refusal=refusal)
        if outcome is Push.BEHIND:
            return False

    if tip != theirs:
        if not detour:
            await store.write(actions.record_tip, project, tip)
        await _run(hooks.wrote, repository, Line.BOT if detour else Line.TEAM, tip, theirs)
    async with clone.held():
        if tip:
            await clone.move(await clone.tip(), tip)
        commits = await pack.commits_of(repository, tip)
        behind = max(commits, default=0) - found.pack.revision if detour else 0
        await store.write(actions.record_push, project, commits, detour, behind, declined)
    # What was committed during the push is no longer on the clone's line.
    await _commit(repository)
    return True


async def _is_level(repository: Repository, upstream: Upstream, heads: Mapping[str, str], local: str) -> bool:
    project, branch = repository.project, layout.bot_branch(upstream.branch) if upstream.detour else upstream.branch
    if project.holding or upstream.problem or upstream.skipped or heads != upstream.heard:
        return False
    return local == heads.get(branch, "") and not await repository.store.read(unpushed, project.id)


async def _drafts(repository: Repository, found: Survey) -> list[NewCommit]:
    drafts = pack.drafts(repository, found)
    folder = layout.folder(repository.project.slug)
    for contribute in CONTRIBUTORS:
        with repository.part(_name_of(contribute)):
            more = await contribute(repository, found.tree)
            if not all(layout.is_inside(folder, path) for draft in more for path in draft.files):
                raise ValueError(f"{contribute.__name__} may write only under {folder}")
            drafts += more
    return await keeper.with_keeper(repository, found.tree, _with_signpost(repository, found.tree, drafts))


def _with_signpost(repository: Repository, tree: Tree, drafts: list[NewCommit]) -> list[NewCommit]:
    """It speaks of a feature only once that has files. One that people have edited is theirs."""
    more = "".join(signpost(repository.project.slug, drafts) for signpost in hooks.signposts)
    there = tree.files.get(layout.README)
    if drafts and (not there or (more and there.id in (blob_id(layout.SIGNPOST), layout.FIRST_SIGNPOST_ID))):
        drafts[0] = replace(drafts[0], files={**drafts[0].files, layout.README: layout.SIGNPOST + more})
    return drafts


async def _build(repository: Repository, found: Survey) -> str:
    drafts = await _drafts(repository, found)
    async with repository.clone.held():
        return await repository.commit(found.tree.commit, drafts)


async def _build_aside(repository: Repository, own: str, theirs: str, branch: str) -> str:
    """The next commit of the bot's own branch, which only ever moves forward and always merges cleanly."""
    clone = repository.clone
    base = await clone.merge_base(own, theirs) if theirs else ""
    if base == own:
        own = theirs
    elif (stamp := await stamps(clone, [base, theirs], [layout.ROOT]))[base] != stamp[theirs]:
        before, ours, other = [await clone.entries(each) for each in (base, own, theirs)]
        changed = {path for path in {*before, *other} if before.get(path) != other.get(path)}
        # Where both changed one of the bot's files, theirs has been taken in already.
        taken = {
            path: other.get(path)
            for path in changed
            if ours.get(path) == before.get(path) or not layout.is_inside(layout.ROOT, path)
        }
        for merge_part in hooks.merges:
            taken |= merge_part(repository.project.slug, changed, ours, other)
        # It is made from their tree, so that the files that they changed need not be fetched.
        merged = {**ours, **taken}
        kept = {path: merged.get(path) for path in {*merged, *other} if merged.get(path) != other.get(path)}
        await clone.obtain(ids_of(kept.values()))
        tree = (await clone.run("rev-parse", f"{theirs}^{{tree}}")).decode().strip()
        merge = NewCommit(wording.merge_subject(branch), repository.store.now(), kept, merges=theirs, tree=tree)
        async with clone.held():
            own = await repository.commit(own, [merge])
    return await _build(repository, await pack.survey(repository, own))


async def _tell_listeners(repository: Repository, heads: Mapping[str, str]) -> None:
    project, store = repository.project, repository.store
    heard = (await store.read(upstream_of, project.id)).heard
    # What a repository held before the bot came is history, not news.
    for branch, tip in heads.items() if heard else ():
        if tip == heard.get(branch) or (branch in heard and repository.clone.memory.steps(heard[branch], tip)):
            continue
        since = [heard[branch]] if branch in heard else heard.values()
        commits = await repository.clone.log(tip, since=since, limit=_COMMITS_HEARD, bot=repository.committer)
        if news := [each for each in reversed(commits) if not each.by_bot]:
            for hear in LISTENERS:
                with repository.part(NEWS):
                    await hear(repository, branch, news)
    if heads != heard:
        await store.write(actions.record_heard, project, dict(heads))
