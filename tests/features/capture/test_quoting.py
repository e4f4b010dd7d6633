import pytest

from minutebook.bot.features.capture.rules.quoting import Quoted, Source
from minutebook.bot.formats.documents.passages import Passage

SAID = [
    Passage("So um we we will not use Kafka, uh, because it costs $1.5 million.", "Ann"),
    Passage("I think I think the gap is 5 mm wide.", "Bo"),
    Passage("Let's write it", "Cy"),
    Passage("in C++ then.", "Cy"),
    Passage("嗯，我们决定不用周五发布。", "Di"),
    Passage("Wir nehmen äh die große Straße.", "Ed"),
    Passage("हम शुक्रवार को रिलीज़ करेंगे", "Fay"),
]


@pytest.mark.parametrize(
    ("quotation", "position", "kept"),
    [
        ("We will  NOT use kafka because", 0, "we we will not use Kafka, uh, because"),
        ("“will not use … $1.5 million”", 0, "will not use Kafka, uh, because it costs $1.5 million."),
        ("I think the gap is 5mm", 1, "I think I think the gap is 5 mm"),
        ("[3] Cy: Let’s write it\n[4] Cy: in C++", 2, "Let's write it in C++"),
        ("我们决定 不用周五发布", 4, "我们决定不用周五发布。"),
        ("wir nehmen die grosse Strasse", 5, "Wir nehmen äh die große Straße."),
        ("शुक्रवार को रिलीज़", 6, "शुक्रवार को रिलीज़"),
        ("5 mm wide. Let's write it in C++ then", 2, "Let's write it in C++ then."),
    ],
)
def test_a_quotation_gives_one_speakers_own_words(quotation, position, kept):
    assert Source(SAID).find(quotation) == Quoted(position, kept)


@pytest.mark.parametrize(
    "quotation",
    [
        "we will use Kafka",
        "we will not use Kafka ever",
        "it costs $15 million",
        "the gap is 5 wide",
        "ill not use Kaf",
        "because it costs … we will not",
        "will not use Kafka … and that is final",
        "我们决定用周五发布",
        "Kafka",
        "um, uh …",
        "",
    ],
)
def test_other_words_are_not_found(quotation):
    assert Source(SAID).find(quotation) is None


def test_a_quotation_stays_within_one_message():
    said = [Passage("We ship on Friday", "Ann", message_id=1), Passage("at noon", "Ann", message_id=2)]
    assert Source(said).find("We ship on Friday at noon") == Quoted(0, "We ship on Friday")


def test_words_said_twice_are_taken_from_the_line_named():
    source = Source([Passage("Go with blue?"), Passage("No."), Passage("Fine, go with blue.")])
    assert [source.find("go with blue", near).position for near in (0, 2)] == [0, 2]
