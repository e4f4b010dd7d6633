"""A month of a made-up team, as the lines that its people typed. The real bot takes them, so nothing is faked."""

from collections.abc import AsyncIterator
from datetime import timedelta

HEADING = "A practice team. Its people, its shop and its month of decisions are all made up. You are alice. Try:"
FIRST_STEPS = (
    ("/pack", "what the team has agreed, proposed and left open"),
    ("/why D2", "a decision's reasons, and what replaced it"),
    ("/changes r6", "what has changed since revision 6"),
    ("/search refunds", "find a decision, and the talk behind it"),
    ("/mine", "what waits for you"),
)

# The days since the team began, who typed, and what. Ids follow from the order.
_MONTH = (
    (0, "alice", "/propose purpose: A made-up team that runs a made-up bicycle shop online. For practice only."),
    (0, "bob", "/approve"),
    (
        1,
        "bob",
        "/propose We keep orders in Postgres.\nwhy: we already run it, and orders need transactions\n"
        "instead of: MongoDB\ntopic: infrastructure",
    ),
    (1, "alice", "/approve"),
    (2, "carol", "/propose We deploy on Fridays.\nwhy: the week's work goes out together\ntopic: releases"),
    (2, "alice", "/approve"),
    (6, "alice", "/propose boundary: Customers' names and addresses"),
    (6, "carol", "/approve"),
    (8, "carol", "/question: Which carrier ships our bicycles? owner @bob"),
    (9, "carol", "/say Three customers waited a week for refunds, because only alice may sign them off."),
    (
        9,
        "carol",
        "/propose Support may give refunds of up to 100 euros without asking.\n"
        "why: customers waited a week for small sums\ntopic: support\nreview: in 3 months",
    ),
    (9, "alice", "/approve"),
    (13, "bob", "/propose We rewrite the shop in Rust."),
    (13, "carol", "/reject Nobody else here can maintain it."),
    (14, "bob", "/withdraw P6"),
    (16, "bob", "/say Friday's deploy broke checkout, and nobody saw it until Monday."),
    (
        16,
        "bob",
        "/propose We deploy on Tuesdays.\nwhy: a Friday deploy broke checkout for a whole weekend\n"
        "instead of: deploying every day\ntopic: releases\nreplaces: D2",
    ),
    (16, "carol", "/approve"),
    (20, "bob", "/propose answer Q1: Velopost ships our bicycles.\nwhy: they take them assembled\ntopic: shipping"),
    (20, "alice", "/approve"),
    (
        23,
        "alice",
        "/propose Every change to checkout needs a second reviewer.\nwhy: its mistakes cost money\n"
        "topic: releases\npaths: src/checkout/",
    ),
    (23, "bob", "/approve"),
    (27, "bob", "/question: Do we sell second-hand bicycles? owner @alice by in 10 days"),
    (
        29,
        "carol",
        "/propose We answer every support email within one working day.\n"
        "why: slow answers are our commonest complaint\ntopic: support",
    ),
    (29, "bob", "/concern P10: We would need cover for holidays."),
)
LENGTH = timedelta(days=30)


async def month() -> AsyncIterator[str]:
    """Moves the clock on by `LENGTH` in all."""
    today = 0
    for day, who, line in _MONTH:
        if day > today:
            yield f"/wait {day - today}d"
            today = day
        yield f"/as {who}"
        yield line
    yield f"/wait {LENGTH.days - today}d"
    yield "/as alice"
