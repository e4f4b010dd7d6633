"""A program written against a release finds every name where it was, and can call it as it did."""

import json
from pathlib import Path

import pytest

from tests.release.names import described


def still_takes(old, new):
    by_position = [each.rstrip("=") for each in old if not each.startswith("*")]
    optional = {each.strip("*="): each.endswith("=") for each in new}
    required = {each.strip("*") for each in old if not each.endswith("=")}
    return (
        [each.rstrip("=") for each in new[: len(by_position)]] == by_position
        and all(each.strip("*=") in optional for each in old)
        and all(left_out or name in required for name, left_out in optional.items())
    )


@pytest.mark.parametrize("release", sorted(Path(__file__).parent.glob("*.jsonl")), ids=lambda path: path.stem)
def test_every_released_name_works(release):
    broken = []
    for module, names in map(json.loads, release.read_text().splitlines()):
        for name, old in names.items():
            try:
                if not still_takes(old.split(), new := described(module, name)):
                    broken.append(f"{module}.{name} took ({old}), and takes ({' '.join(new)})")
            except (ImportError, AttributeError):
                broken.append(f"{module}.{name} is gone")
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize("new", ["b a", "a", "a b", "a b= c", "a *b="])
def test_a_changed_argument_is_noticed(new):
    assert still_takes(["a", "b="], ["a", "b=", "c="])
    assert not still_takes(["a", "b="], new.split())
