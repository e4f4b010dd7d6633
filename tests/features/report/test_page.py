import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from html.parser import HTMLParser

import pytest

from minutebook.bot.features.report.wording.page import write_report
from minutebook.bot.features.report.wording.prose import prose
from minutebook.bot.rules.changes import apply
from minutebook.bot.rules.upkeep import review_answered
from minutebook.storage.records.pack import (
    Item,
    ItemChange,
    Kind,
    Pack,
    Pending,
    Policy,
    PolicyChange,
    PurposeChange,
    Record,
    Revision,
    Who,
)

TODAY = date(2027, 1, 10)
KIM = Who("Kim", "slack:T1/U2", side="secret-channel")
TUESDAYS = Item(Kind.DECISION, 1, "We deploy on Tuesdays.")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes, self.text = source, set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def section(self, name):
        return re.search(rf'<section id="{name}">.*?</section>', self.source, re.DOTALL)[0]


def report(*changes, pending=(), title="Acme", who=KIM, today=TODAY, **details):
    pack, revisions = Pack(title), []
    for number, change in enumerate(changes, 1):
        at = datetime(2026, 1, 1, 9, tzinfo=UTC) + timedelta(days=number)
        pack = replace(apply(pack, [change]), revision=number, published=at.date())
        revisions.append(Revision(1, number, (change,), title, "", "", pack.policy, "", number, who, (who,), at))
    return Page(write_report(pack, revisions, pending, today, **details))


def test_shows_the_pack_and_each_revisions_words_newest_first():
    fridays = replace(TUESDAYS, text="We deploy on Fridays.")
    page = report(ItemChange(None, TUESDAYS), ItemChange(TUESDAYS, fridays))
    assert "We deploy on Fridays." in page.section("agreed")
    assert "Tuesdays" not in page.section("agreed")
    assert "We deploy on <del>Tuesdays</del><ins>Fridays</ins>." in page.section("timeline")
    assert re.findall(r'id="(r\d+)"', page.source) == ["r2", "r1"]
    assert "3 January 2026, 09:00 Proposed by Kim Approved by Kim" in page.text


def test_a_proposal_is_shown_apart_as_not_agreed():
    page = report(pending=[Pending(4, (ItemChange(None, replace(TUESDAYS, number=0)),), "Kim", "Lee")])
    assert "Tuesdays" not in page.section("agreed")
    assert "Tuesdays" in page.section("proposed")
    assert "Not agreed" in page.section("proposed")
    assert "Proposed" not in report(pending=None).text


def test_a_question_past_its_date_says_so():
    def question(due):
        return report(ItemChange(None, Item(Kind.QUESTION, 1, "Who pays?", KIM, due))).section("open")

    assert "overdue" in question(TODAY - timedelta(1))
    assert "overdue" not in question(TODAY)


def test_peoples_text_stays_text():
    text = """</title></style><script>alert(1)</script><img src=x onerror="go()"> &amp; '"""
    who = Who(text)
    changes = [
        ItemChange(None, Item(Kind.QUESTION, 1, f"{text}\n```\n{text}\n```", who, None, text)),
        PurposeChange("", text),
        PolicyChange(Policy(), Policy(approvers=(who,), owners=(who,))),
    ]
    page = report(*changes, pending=[Pending(1, tuple(changes), text, text)], title=text, who=who)
    assert "img" not in page.tags
    assert page.source.count("<script") == 1
    assert text in page.text


def test_names_no_account_or_side():
    page = report(
        PolicyChange(Policy(), Policy(approvers=(KIM,), owners=(KIM,))),
        ItemChange(None, Item(Kind.QUESTION, 1, "Who pays?", KIM)),
    )
    assert "Approvers: Kim" in page.text
    assert not re.search("U2|secret-channel", page.source)


def test_every_link_leads_somewhere_on_the_page_at_a_thousand_revisions():
    page = report(*(ItemChange(None, replace(TUESDAYS, number=number)) for number in range(1, 1001)))
    ids = [value for name, value in page.attributes if name == "id"]
    links = {value for name, value in page.attributes if name in ("href", "src")}
    assert len(ids) == len(set(ids)) > 2000
    assert links <= {f"#{each}" for each in ids}


def decision(number, text="Ship.", **record):
    return Item(Kind.DECISION, number, text, record=Record(**record))


def linked(section):
    return re.findall(r'href="#([DQPr]\d+)"', section)


def test_opens_with_what_is_new_due_and_blocked():
    today = date(2026, 1, 20)
    kept = decision(3, review=today)
    items = [
        decision(1, review=today + timedelta(15)),
        decision(2, until=today + timedelta(14)),
        kept,
        Item(Kind.QUESTION, 1, "Who pays?", KIM, today - timedelta(90)),
        decision(4, review=today),
        decision(5, until=today - timedelta(15)),
    ]
    waiting = [Pending(n, (ItemChange(None, decision(0)),), "Kim", "Lee") for n in (7, 8)]
    changes = (ItemChange(None, item) for item in items)
    page = report(*changes, pending=waiting, today=today, blocked={8}, noted={review_answered(kept)})
    assert re.findall(r'<section id="(\w+)"', page.source)[:4] == ["new", "due", "blocked", "agreed"]
    assert linked(page.section("new")) == ["D5", "D4"]
    assert linked(page.section("due")) == ["Q1", "D4", "D2"]
    assert linked(page.section("blocked")) == ["P8"]


def test_decisions_stand_by_topic_newest_first_and_lead_to_their_successors():
    old = decision(1, "Use Jenkins.", topic="CI")
    rest = [decision(2), decision(3, topic="ci"), decision(4, "Use Buildkite.", topic="CI", replaces=(1,))]
    page = report(*(ItemChange(None, item) for item in (old, *rest)), ItemChange(old, None))
    assert re.findall(r'<article id="(D\d)"', page.section("agreed")) == ["D4", "D3", "D2"]
    assert page.section("agreed").count("<h3") == 2
    assert "Replaces D1: Use Jenkins." in Page(page.section("agreed")).text
    assert "Replaced by D4: Use Buildkite." in Page(page.section("former-decisions")).text


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("**Ship** `now`", "<strong>Ship</strong> <code>now</code>"),
        ("- a\n- b", "<li>a</li>"),
        ("See https://a.example/x_(y).", '<a href="https://a.example/x_(y)">https://a.example/x_(y)</a>.'),
        ("(https://a.example/?a=1&b=2)", 'href="https://a.example/?a=1&amp;b=2"'),
        ("见https://a.example/周会。好", 'href="https://a.example/周会"'),
        ("[bank.example](https://bank.example@other.example)", "(other.example)"),
        ("```make all\nmake test\n```", "make all\nmake test"),
    ],
)
def test_markdown_is_drawn_and_addresses_are_live(typed, shown):
    assert shown in prose(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "__init__ and 2*3*4 in src/*/a/*.py",
        r"\\server\share\_x &amp; <b>",
        "[a](javascript:alert(1)) [b](data:text/html,x) [c](//a.example) [d](#D1) <file:///a> <a@b.example>",
        "http://[oops",
        ">" * 30 + " deep",
    ],
)
def test_what_is_no_markdown_or_no_web_address_shows_as_typed(typed):
    page = Page(prose(typed))
    assert page.text.strip() == typed
    assert page.tags <= {"div", "p"}
