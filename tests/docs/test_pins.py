"""`requirements.txt` against `pyproject.toml`. After a change of dependencies, run `make pins`."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
_ENTRY = re.compile(r"([\w.-]+==[\w.!+]+(?: ; [^\\]+)?)(?: \\\n +--hash=sha256:[0-9a-f]{64})+")


@pytest.fixture(scope="module")
def entries():
    text = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    return [entry for entry in re.split(r"(?<!\\)\n", text) if entry and not entry.startswith("#")]


def test_each_entry_is_one_version_with_hashes_and_names_no_index(entries):
    assert [entry for entry in entries if not _ENTRY.fullmatch(entry)] == []


def test_the_pins_satisfy_the_project_and_every_extra_but_dev(entries):
    pins = {}
    for entry in entries:
        name, _, version = entry.split()[0].partition("==")
        pins.setdefault(canonicalize_name(name), []).append(version)
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    extras = [
        each for name, extra in declared["project"]["optional-dependencies"].items() if name != "dev" for each in extra
    ]
    for wanted in map(
        Requirement, [*declared["build-system"]["requires"], *declared["project"]["dependencies"], *extras]
    ):
        versions = pins.get(canonicalize_name(wanted.name), [])
        assert versions, f"{wanted} is not pinned. Run: make pins"
        assert all(version in wanted.specifier for version in versions), f"{wanted} is at {versions}. Run: make pins"
