"""What the bot's messages are made of."""

import json
from urllib.parse import quote

import pytest

from minutebook.adapters.matrix import render
from minutebook.bot.formats import split
from minutebook.bot.reply import Reply
from minutebook.bot.wording.blocks import field, how, lead, row, small, title
from tests.matrix.state import KIM


@pytest.mark.parametrize(
    ("markdown", "body", "html"),
    [
        (
            "**a** ~~b~~\n`<c>`",
            "a b\n<c>",
            "<p><strong>a</strong> <del>b</del><br><code>&lt;c&gt;</code></p>",
        ),
        ("<img src=x> \\*a\\*", "<img src=x> *a*", "<p>&lt;img src=x&gt; *a*</p>"),
        ("3. a\n4. b", "3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'),
        (
            "[a](https://e.org/?b&c)",
            "a (https://e.org/?b&c)",
            '<p><a href="https://e.org/?b&amp;c">a</a></p>',
        ),
        ("![a](https://e.org/b)", "a (https://e.org/b)", '<p><a href="https://e.org/b">a</a></p>'),
        ("[a](matrix:r/b:c) [@Lee](mention:U1)", "a @Lee", "<p>a @Lee</p>"),
        (f"[@Kim](mention:{quote(KIM)})", "@Kim", f'<p><a href="https://matrix.to/#/{KIM}">@Kim</a></p>'),
        (
            '```py">\n  a < b\n```',
            '```py">\n  a < b\n```',
            '<pre><code class="language-py&quot;&gt;">  a &lt; b\n</code></pre>',
        ),
        (
            "|a|\n|-|\n|b|",
            "a\n-\nb",
            "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>b</td></tr></tbody></table>",
        ),
        ("half \ud83d", "half ?", "<p>half ?</p>"),
    ],
)
def test_markdown_becomes_text_and_safe_html(markdown, body, html):
    content = render.content(Reply(markdown))
    assert (content["body"], content["formatted_body"]) == (body, html)


def test_blocks_become_tags_that_the_specification_allows():
    reply = Reply.of(
        lead("Use <b> & `c`", "New decision:"),
        field("Why", "a\nb"),
        title("Waiting"),
        row("one\n> a\n> b"),
        row("two"),
        small("Related:\n- D1"),
        how("Say `!approve`."),
    )
    content = render.content(reply)
    assert content["formatted_body"] == (
        '<p><span data-mx-color="#767676">New decision:</span></p>'
        "<h3>Use &lt;b&gt; &amp; <code>c</code></h3>"
        "<blockquote><p><strong>Why:</strong> a<br>b</p></blockquote>"
        "<h4>Waiting</h4><ul><li>one<br>│ a<br>│ b</li><li>two</li></ul>"
        '<p><span data-mx-color="#767676">Related:<br>• D1<br>Say <code>!approve</code>.</span></p>'
    )
    assert content["body"].startswith("New decision:\n\n> Use <b> & c\n> Why: a")
    assert content["body"].endswith("Say !approve.")


def test_old_servers_find_no_room_mention():
    content = render.content(Reply("@room and `@ROOM`"))
    assert "@room" not in content["body"].lower()
    assert content["body"].replace("\u2060", "") == "@room and @ROOM"
    assert (content["msgtype"], content["m.mentions"]) == ("m.notice", {})


def test_only_listed_matrix_accounts_are_notified_and_not_again_by_an_edit():
    content = render.content(Reply("Due today", mentions=(KIM, "U123", "@room")))
    assert (content["msgtype"], content["m.mentions"]) == ("m.text", {"user_ids": [KIM]})
    assert render.replacement("$post", content)["m.mentions"] == {}


@pytest.mark.parametrize("letter", ["x", "&", "😀"])
def test_a_part_fits_an_event_even_as_an_encrypted_edit(letter):
    parts = split.parts(Reply(f"{letter * 99}\n\n" * 250, card=True), render.fits)
    assert sum(part.text.count(letter) for part in parts) == 99 * 250
    for part in parts:
        assert len(json.dumps(render.replacement("$post", render.content(part)))) * 4 / 3 < 62_000
