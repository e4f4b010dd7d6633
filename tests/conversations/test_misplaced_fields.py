"""A field of a record, given with a change that has no record."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "remove D1\nwhy: too dear",
        "remove D1. why: too dear",
        "删除 D1\n原因：too dear",
        "boundary: Salaries\nwhy: too dear",
        "policy quorum 2\nwhy: too dear",
        "Use Go.\npurpose: Ship it\ntopic: too dear",
    ],
)
async def test_it_is_neither_dropped_nor_made_a_decision(chat, text):
    await chat.agree("Use Redis.")
    await chat.alice.types(f"/propose {text}")
    refusal = chat.private(chat.alice)
    assert "has a place for" in refusal
    assert text in refusal


async def test_nor_is_it_dropped_from_an_amendment(chat):
    await chat.alice.types("/propose boundary: Salaries")
    chat.reply()
    await chat.alice.types("/minutebook amend P1: Pay. why: the law")
    assert "has a place for why" in chat.private(chat.alice)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("remove D1\nUse Valkey.\nwhy: cheaper", "Why: cheaper"),
        ("change D1: Use Redis 7.\nwhy: faster", "Why: faster"),
        ("remove D1\ndecision: Source: GitHub", "Source: GitHub"),
        ("remove D1\nWhy we meet is written down.", "Why we meet is written down."),
        ("boundary: These:\nsource: code of clients", "source: code of clients"),
        ("remove D1 because it is too dear", "Remove D1"),
    ],
)
async def test_other_lines_are_read_as_ever(chat, text, shown):
    await chat.agree("Use Redis.")
    await chat.alice.types(f"/propose {text}")
    assert shown in chat.card()
