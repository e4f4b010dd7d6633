"""A decision's Markdown shows as formatting, and can hide or forge nothing."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minutebook.adapters import markup
from minutebook.adapters.discord import render as discord
from minutebook.adapters.matrix import render as matrix
from minutebook.adapters.slack import mrkdwn
from minutebook.bot.reply import Reply
from minutebook.bot.wording import text as wording


def html(reply):
    return matrix.content(reply)["formatted_body"]


async def test_a_card_and_the_pack_show_formatting_on_every_platform(chat):
    await chat.bob.types("/propose We deploy on ~~Mondays~~ Tuesdays, **never** with `--force`")
    card = chat.reply().reply
    assert "<del>Mondays</del> Tuesdays, <strong>never</strong> with <code>--force</code>" in html(card)
    assert "~~Mondays~~ Tuesdays" in matrix.content(card)["body"]
    assert "~~Mondays~~ Tuesdays, **never** with `--force`" in discord.message(card)["content"]
    assert "~Mondays~ Tuesdays, *never* with `--force`" in mrkdwn.render(card.text)
    await chat.alice.types("/approve P1")
    chat.replies()
    await chat.alice.says("@Alex pack")
    assert "<strong>never</strong>" in html(chat.reply().reply)
    await chat.bob.types("/propose change D1: We deploy on *Wednesdays*")
    assert "We deploy on <em>Wednesdays</em>" in html(chat.reply().reply)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("see [**docs**](https://x.example/_a_/b)", "see <strong>docs</strong> (https://x.example/_a_/b)"),
        ("***a*** **b _c_**", "<em><strong>a</strong></em> <strong>b <em>c</em></strong>"),
        ("周五**不要**发布", "周五<strong>不要</strong>发布"),
        ("a <b>b</b><!-- c --> &#x202e;", "a &lt;b&gt;b&lt;/b&gt;&lt;!-- c --&gt; &amp;#x202e;"),
        ("a\n_owner Bob_\n# b", "a<br>_owner Bob_<br># b"),
        *[
            (same, same)
            for same in (
                "2*3*4 __init__.py snake_case_name *.py,*.js C:\\*a\\*",
                "[@Bob](mention:@bob:x.example) ![a](https://x.example/a.png)",
                "[a](https://x.example 'unseen')",
                "a **D7** b **P2 · agreed in r1**",
            )
        ],
    ],
)
def test_only_plain_formatting_takes_effect(text, shown):
    assert html(Reply(wording.formatted(text))) == f"<p>{shown}</p>"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*"*_~`[]()<>\\|#-&! \n好", "**", "~~", "```", "a", "1.", "](https://x.y)"])).map("".join)
)
def test_no_text_loses_a_word_or_leaves_its_quotation(text):
    tree = markup.tree(wording.quoted(wording.formatted(f"a{text}")))
    allowed = {"root", "blockquote", "paragraph", "inline", "text", "softbreak", "hardbreak", "code_inline"}
    assert [node.type for node in tree.children] == ["blockquote"]
    assert {node.type for node in tree.walk()} <= allowed | {"strong", "em", "s"}
    assert [*filter(str.isalnum, markup.plain(tree))] == [*filter(str.isalnum, f"a{text}")]
