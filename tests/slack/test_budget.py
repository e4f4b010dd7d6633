"""Sharing out Slack's rate limits: finished answers first, then signs of work, then unfinished text."""

import pytest

from minutebook.adapters.slack.budget import POST, UPDATE, Budget


class Time:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def time():
    return Time()


@pytest.fixture
def budget(time):
    return Budget(time)


def stream(budget, time, threads, seconds):
    """Every thread shows what it may, twice a second. Returns when each was first shown, and the count of edits."""
    shown, edits = {}, 0
    for _ in range(seconds * 2):
        for thread in threads:
            if not budget.can_stream("C1", thread):
                continue
            budget.spend(UPDATE if thread in shown else POST, "C1")
            budget.posted(thread)
            edits += thread in shown
            shown.setdefault(thread, time.now)
        time.now += 0.5
    return shown, edits


def test_streams_leave_room_for_their_final_updates(budget, time):
    for _ in range(20):
        budget.spend(UPDATE, "C1")
    shown, edits = stream(budget, time, range(100), 59)
    assert 10 < len(shown) + edits <= 30


def test_a_crowd_gets_its_signs_of_work_one_a_second_and_no_edits(budget, time):
    shown, edits = stream(budget, time, range(50), 15)
    assert (sorted(shown.values()), edits) == ([1.5 * number for number in range(10)], 0)


def test_a_lone_stream_is_edited_as_it_grows(budget, time):
    assert stream(budget, time, ["only"], 10) == ({"only": 0}, 19)


def test_posts_that_are_refused_together_come_back_one_by_one(budget, time):
    waits = [budget.refused(POST, "C1", 1, thread) for thread in range(3)] + [budget.wait_seconds(POST, "C1", "late")]
    assert waits == pytest.approx([1, 2.05, 3.1, 4.15])
    assert not budget.can_stream("C1", "slow")
    assert budget.wait_seconds(POST, "C2", "elsewhere") == 0
    time.now = 1
    assert [budget.wait_seconds(POST, "C1", thread) for thread in range(3)] == pytest.approx([0, 1.05, 2.1])


def test_after_a_full_window_all_come_back_together(budget, time):
    assert [budget.refused(POST, "C1", 30, thread) for thread in range(3)] == [30, 30, 30]
    time.now = 30
    assert [budget.wait_seconds(POST, "C1", thread) for thread in range(3)] == [0, 0, 0]
