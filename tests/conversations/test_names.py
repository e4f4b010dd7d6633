"""What people call projects, branches and owners."""

import re

import pytest

from minutebook.bot.formats.text import slug


async def test_a_project_in_another_script_can_be_named(chat):
    (bob,) = await chat.channel("design", chat.bob)
    for command, answer in (
        ("project new 京都旅行", "京都旅行 (jing-du-lu-xing)"),
        ("project new 「Отпуск」。", "Отпуск (otpusk)"),
        ("project new 精度旅行", "精度旅行 (jing-du-lu-xing-2)"),
        ("project join 京都旅行。", "京都旅行 (jing-du-lu-xing)"),
        ("project join otpusk", "Отпуск (otpusk)"),
    ):
        await bob.types(f"/minutebook {command}")
        assert answer in chat.reply(), command


@pytest.mark.parametrize(
    ("name", "meant"),
    [("Bob's 1,000 R&amp;D ideas", "bob-s-1-000-r-amp-d-ideas"), ("Bob’s Café", "bobs-cafe"), ("Straße", "strasse")],
)
def test_a_latin_name_has_the_slug_that_its_folder_has(name, meant):
    assert slug(name) == meant


@pytest.mark.parametrize(
    "name", ["../../旅行", "서울 여행", "رحلة", "यात्रा", "Łódź", "旅行" * 30, "-x.lock", "a\x00\ud800"]
)
def test_a_slug_is_safe_in_a_path(name):
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", slug(name))
    assert len(slug(name)) <= 36


@pytest.mark.parametrize("said", ["branch protection", "Branch naming.", "branch clean-up!", "branch 保护规则"])
async def test_talk_about_branches_switches_none(chat, said):
    await chat.bob.says(f"@Alex {said}")
    assert chat.reply().text == "Noted."
    await chat.bob.says("@Alex branch")
    assert "the team's branch" in chat.reply()


@pytest.mark.parametrize("said", ["@Alex branch feature/x", "@Alex branch `spike`", "/minutebook branch spike"])
async def test_what_can_only_be_a_branch_is_switched_to(chat, said):
    await (chat.bob.types if said[0] == "/" else chat.bob.says)(said)
    assert "is now on the branch" in chat.reply()


async def test_a_question_takes_its_owner_and_date_as_typed(chat):
    await chat.alice.says("@Alex question: Which font? @bob by 15 January 2031 10am PST")
    card = chat.reply().text
    assert "Bob" in card
    assert "PST" not in card
    assert "2031" in card
