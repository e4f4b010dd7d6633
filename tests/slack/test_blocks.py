import pytest

from minutebook.adapters.slack import layout
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Button, Reply
from minutebook.bot.wording.blocks import field, how, lead, row, small, title
from minutebook.bot.wording.text import plain
from tests.kit.slack.limits import buttons, check_blocks, notified, words


def card(decision):
    parts = small("P1"), lead(plain(decision)), field("Why", "Calm"), how("Say approve")
    return Reply.of(*parts, buttons=[Button("Approve", "approve P1")], card=True)


@pytest.mark.parametrize(
    ("decision", "shown"),
    [
        ("Ship *weekly* & tell @here", "Ship *weekly* & tell @here"),
        ("Tell <!channel> in C#", "> *Tell &lt;!channel&gt; in C#*"),
        ("长" * 151, f"> *{'长' * 151}*"),
    ],
)
def test_the_decision_is_a_header_where_that_shows_it_exactly(decision, shown):
    message = layout.message(card(decision), None)
    check_blocks(message["blocks"], 50)
    assert words(message) == f"P1\n{shown}\n*Why*\nCalm"
    assert not notified(message)


async def test_the_bot_reads_back_all_of_its_card_but_the_instructions(slack, platform, inbox, general, alice):
    place = Place(general, slack.say(general, alice, "Hello"))
    await platform.post(place, card("Ship weekly"), "card")
    text = (await platform.thread(place, 5))[-1].text
    assert ("Ship weekly" in text, "Calm" in text, "Say approve" in text) == (True, True, False)


@pytest.mark.parametrize(("count", "length"), [(10, 10), (40, 10), (10, 4000)])
def test_a_list_of_any_size_keeps_every_row_and_button(count, length):
    rows = [
        row(f"row{n}. " + "字" * length, Button(f"Yes {n}", f"yes {n}"), Button(f"No {n}", f"no {n}"))
        for n in range(count)
    ]
    reply = Reply.of(title("List"), *rows, how("Say yes"), card=True)
    messages = [layout.message(part, None) for part in layout.parts(reply)]
    for message in messages:
        check_blocks(message["blocks"], 50)
    shown = "".join(map(words, messages))
    assert (shown.count("row"), shown.count("字"), "Say yes" in shown) == (count, count * length, False)
    assert len(buttons(messages[-1])) == 2 * count
    check_blocks(layout.home(reply)["blocks"], 100)
