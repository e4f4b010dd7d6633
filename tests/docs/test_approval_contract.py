"""The contract that keeps the model from approvals covers modules that nobody has listed."""

import tomllib
from pathlib import Path

import pytest
from grimp import ImportGraph

from scripts.contracts import Reach

SETTINGS = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["tool"]["importlinter"]
(OPTIONS,) = [each for each in SETTINGS["contracts"] if each["type"] == "reach"]


@pytest.mark.parametrize(
    ("importer", "imported", "kept"),
    [
        ("bot.workers.novel", "bot.actions.votes", False),
        ("bot.workers.novel", "bot.actions.projects", False),
        ("bot.workers.turns", "bot.actions.projects", False),
        ("bot.workers.inbox_reader", "bot.actions.publishing", False),
        ("adapters.novel.tools", "bot.actions.projects", False),
        ("bot.workers.novel", "bot.actions.members", True),
        ("adapters.cli.novel", "bot.actions.projects", True),
    ],
)
def test_only_listed_modules_reach_an_approval_by_any_chain(importer, imported, kept):
    graph = ImportGraph()
    known = [("bot.actions.votes", "bot.actions.publishing"), ("bot.actions.projects", "bot.actions.publishing")]
    for source, target in (*known, (importer, imported)):
        graph.add_import(importer=f"minutebook.{source}", imported=f"minutebook.{target}")
    assert Reach(OPTIONS["name"], SETTINGS, OPTIONS).check(graph, verbose=False).kept is kept
