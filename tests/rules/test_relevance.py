import pytest

from minutebook.bot.rules.relevance import ranked

TEXTS = (
    "Switch the event bus to Kafka.",
    "Host the shop on Google Cloud Platform.",
    "会议室改到三楼",
    "Die Rechnung geht an den Kunden.",
    "The shop closes at night.",
)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("is kafka hard to run?", [0]),
        ("which bus goes to the airport?", []),
        ("what does GCP cost?", [1]),
        ("a cloud hangs over the town", []),
        ("who will host the shop party at night when it closes?", [4, 1]),
        ("the shop?", [4, 1]),
        ("会议室在三楼吗？", [2]),
        ("明天的会议几点开始？", []),
        ("Wer bringt die Post an den Empfang?", []),
        ("", []),
        ("is it?", []),
    ],
)
def test_it_takes_two_words_a_name_or_the_whole_query(query, found):
    assert [match.position for match in ranked(query, TEXTS)] == found


def test_a_name_that_many_texts_hold_is_a_common_word():
    texts = [f"Give Acme {thing}." for thing in ("pens", "mugs", "hats", "maps")]
    assert [match.position for match in ranked("did Acme want mugs?", texts)] == [1]
