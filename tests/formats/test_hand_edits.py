"""Facts and work items, after a person has edited or pasted them."""

from minutebook.bot.features.work.formats.items import read_item
from minutebook.bot.formats.facts import read_facts


def test_a_fact_pasted_from_a_web_page_is_read():
    (fact,) = read_facts("-\u00a0Kafka <!-- check -->\n\u00a0\u00a0-\u00a0Confirmed\u00a0by:\u00a0Kim\n")
    assert (fact.text, fact.confirmed_by) == ("Kafka", "Kim")


def test_a_comment_beside_a_field_is_kept_as_a_note():
    item = read_item(1, "# Port\n\n- Next step: Ask\n- Deadline: 2030-03-01 <!-- YYYY-MM-DD -->\n")
    assert (str(item.deadline), item.notes) == ("2030-03-01", "<!-- YYYY-MM-DD -->")
