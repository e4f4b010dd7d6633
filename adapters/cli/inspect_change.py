"""One run of `minutebook inspect`: get the change and the packs, compare them, and choose the exit code."""

import asyncio
import os
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from minutebook.adapters.cli import flags
from minutebook.adapters.cli.inspect_output import WRITERS, Report, printable
from minutebook.adapters.cli.inspect_packs import Found, packs_for
from minutebook.adapters.cli.problem import Problem
from minutebook.bot.features.inspection.formats.diffs import (
    Diff,
    DiffError,
    is_generated,
    read_diff,
    without_generated_hunks,
)
from minutebook.bot.features.inspection.rules.findings import Finding, bearing_on
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.storage.git.process import GitError
from minutebook.storage.git.working import WorkingClone

if TYPE_CHECKING:
    from minutebook.adapters.model.client import ChatModel

# Without lock files and their like, and with them.
LARGEST_BYTES, _LARGEST_IN_ALL = 5_000_000, 50_000_000
CONFLICT, COULD_NOT_LOOK = 1, 2
_DEEPEN = (
    "This clone is shallow: run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`; "
    "in GitLab CI, set `GIT_DEPTH: 0`."
)
_MODEL_SETTINGS = (
    "openai_api_key",
    "openai_base_url",
    "model",
    "model_timeout",
    "model_deadline",
    "model_api",
    "temperature",
    "max_tokens_field",
    "reasoning_effort",
    "thinking_tokens",
)


@dataclass(frozen=True, slots=True)
class Asked:
    base: str
    staged: bool
    diff: str
    pack: str
    project: str
    form: str
    strict: bool


def run(asked: Asked) -> int:
    try:
        return _inspect(asked)
    except (Problem, GitError, OSError) as problem:
        _note(str(problem))
    except Exception:
        # Python's own exit code would be taken for a conflict.
        _note(traceback.format_exc())
    return COULD_NOT_LOOK


def _note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _inspect(asked: Asked) -> int:
    clone = WorkingClone.around(Path.cwd())
    diff = _change(clone, asked)
    packs = packs_for(Path.cwd(), base=asked.base, pack=asked.pack, project=asked.project)
    judged, failure = None, ""
    try:
        if diff.files and (model := _model()):
            judged = asyncio.run(_judged(model, packs, diff))
    except Problem as problem:
        failure = f"The change was not checked for conflicts. {problem}"
    today = datetime.now().astimezone().date()
    found = judged or [bearing_on(each.pack, diff, today) for each in packs]
    report = Report(list(zip(packs, found, strict=True)), diff.unread, judged is not None, asked.strict)
    if text := WRITERS[asked.form](report):
        print(text)
    for each, findings in report.projects:
        if each.warning and (findings or not each.pack.items):
            _note(f"{each.slug}: {each.warning.splitlines()[0].replace(' below.', '.')}")
    if failure:
        _note(failure)
    elif asked.strict and not judged and any(found):
        _note("No model is set, so --strict can find no conflict. Set MINUTEBOOK_MODEL in the environment.")
    if not asked.strict:
        return 0
    if any(finding.evidence for findings in found for finding in findings):
        return CONFLICT
    return COULD_NOT_LOOK if failure or (judged and diff.unread) else 0


def _change(clone: WorkingClone | None, asked: Asked) -> Diff:
    if clone is None and (asked.base or not asked.diff):
        raise Problem("This folder is not in a Git clone. Run this in one, or give a diff with --diff FILE.")
    base = _base(clone, asked.base) if clone else ""
    if clone and not asked.diff:
        start = _start(clone, base, asked.base)
        data = clone.changes(start, base, staged=asked.staged, largest=LARGEST_BYTES, generated=is_generated)
        # Each file has its own encoding, so there is no one to detect.
        text = data.decode(errors="replace")
    else:
        text = _given(asked.diff)
    if len(text.encode(errors="replace")) > LARGEST_BYTES:
        text = without_generated_hunks(text)
        _hold_to(LARGEST_BYTES, len(text.encode(errors="replace")))
    try:
        files = read_diff(text).files
    except DiffError as error:
        raise Problem(str(error)) from None
    unread = clone.unread(base, [file.path for file in files if _is_inside(file.path)]) if clone and asked.diff else ()
    return Diff(
        tuple(replace(file, lines=(), generated=True, cut=False) if file.path in unread else file for file in files)
    )


def _is_inside(path: str) -> bool:
    return not {"", ".."} & set(path.split("/")) and "\0" not in path


def _base(clone: WorkingClone, ref: str) -> str:
    if (commit := clone.commit(ref or "HEAD")) or not ref:
        return commit
    start, is_range, _ = ref.partition("..")
    if start and is_range:
        raise Problem(f"--base takes one branch or commit, not a range. Did you mean --base {start}?")
    if clone.commit(f"origin/{ref}"):
        raise Problem(f"This clone has no branch {ref}. Did you mean --base origin/{ref}?")
    remedy = "Check the name, and fetch it."
    raise Problem(f"This clone has no branch or commit {ref}. {remedy} {_DEEPEN * clone.is_shallow}".strip())


def _start(clone: WorkingClone, base: str, ref: str) -> str:
    if not ref:
        return base
    if (head := clone.commit("HEAD")) and (shared := clone.merge_base(base, head)):
        return shared
    raise Problem(f"{ref} and HEAD share no history here. {_DEEPEN if clone.is_shallow else 'Name another --base.'}")


def _given(name: str) -> str:
    try:
        with sys.stdin.buffer if name == "-" else open(name, "rb") as source:
            data = source.read(_LARGEST_IN_ALL + 1)
        _hold_to(_LARGEST_IN_ALL, len(data))
        return decode(data, diff=True) if data else ""
    except OSError as error:
        raise Problem(f"{name} cannot be read: {error.strerror}. Check --diff.") from None
    except NotText as error:
        raise Problem(f"The diff cannot be read: {error}.") from None


def _hold_to(limit: int, size: int) -> None:
    if size > limit:
        raise Problem(
            f"The diff is over the limit of {limit // 1_000_000} MB. Inspect a smaller change, ignore files "
            "that are not part of it, or mark generated ones `linguist-generated` in the base's .gitattributes."
        )


def _model() -> "ChatModel | None":
    """No `.env` or `minutebook.toml` is read: in a clone, either could send the key and the code anywhere."""
    if not (flags.given or os.environ.get("MINUTEBOOK_MODEL", "").strip()):
        return None
    from minutebook.adapters.cli.build import build_model
    from minutebook.adapters.cli.logs import set_up_logs
    from minutebook.adapters.cli.settings import variable
    from minutebook.adapters.cli.sources import gather, validated

    set_up_logs()
    wanted = set(map(variable, _MODEL_SETTINGS))
    settings = validated({name: entry for name, entry in gather(flags.given, files=False).items() if name in wanted})
    set_up_logs(secrets=settings.secrets)
    return build_model(settings)


async def _judged(model: "ChatModel", packs: Sequence[Found], diff: Diff) -> list[list[Finding]]:
    from minutebook.bot.features.inspection.persona import examine
    from minutebook.bot.ports.model import ModelFailed

    try:
        return [await examine(model, each.pack, diff, datetime.now().astimezone().date()) for each in packs]
    except ModelFailed as error:
        raise Problem(str(error)) from None
    finally:
        await model.close()
