import pytest

from minutebook.bot.commands import declared
from minutebook.bot.commands.grammar import NearMiss, is_command, parse
from minutebook.bot.reply import Refused


def test_every_declared_example_reaches_its_own_handler():
    for command in declared():
        for form in command.forms:
            for text in (form.example, f"/{form.example}", f"/minutebook {form.example}"):
                parsed = parse(text)
                assert parsed, text
                assert parsed.form.run is form.run, text


@pytest.mark.parametrize(
    "text",
    [
        "new ideas for the logo?",
        "remember when we met?",
        "Remember the outage last week？",
        "question for you: when do we deploy",
        "fact is, nobody knows",
        "run the numbers again",
        "approve of this?",
        "reject 4 of these",
        "pack your bags",
        "clear enough",
        "why not",
        "why is D3 like that?",
        "help me write a letter",
        "forget it",
        "set up a meeting",
        "link to the docs?",
        "link please",
        "changes look good",
        "quiet day today",
        "proposed by whom?",
        "explain D3",
        "project new features are late",
        "digest at the end of the day is annoying",
        "search engines are getting worse",
        "purpose of this channel",
        "prose is better than bullets",
        "remeber when we met?",
        "answer Q2",
        "change D3 or keep it?",
        "/etc/hosts is wrong",
        "/var is full again",
        "“Approve” is an odd word",
        "work new hires need laptops",
        "work new to you?",
        "propose is a strange word",
        "`propose` takes a list?",
        "`question:` didn't work for me yesterday",
        "`amend` P1 failed for me",
        "`reject` P1 is what Carol typed",
        "`run:` rm is what broke the build",
        "`fact`: a thing that is known",
        "```run: npm test```",
        "*new* ideas welcome",
        "I propose nothing of the kind",
        "please propose a name for the launch",
        "I approve of this message",
        "P3 approved?",
        "Q3",
        "update Q3 numbers for me",
        "show me the changes",
        "Proposal: a shorter week. What do you think?",
        "clear, thanks",
        "quite",
        "eject",
        "park",
        "问题是怎么部署？",
        "",
        "？",
    ],
)
def test_a_sentence_is_no_command(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("text", "name", "arguments"),
    [
        ("APPROVE p4", "approve", {"ref": "p4"}),
        ("Approve #P4.", "approve", {"ref": "#P4"}),
        ("approve\u00a04, please", "approve", {"ref": "4"}),
        ("`approve P4`", "approve", {"ref": "P4"}),
        ("“approve P4”", "approve", {"ref": "P4"}),
        ("／ａｐｐｒｏｖｅ　Ｐ４。", "approve", {"ref": "P4"}),
        ("reject Ｐ４", "reject", {"ref": "P4", "text": None}),
        ("question：周五发布吗？", "question", {"text": "周五发布吗？"}),
        ("propose我们用Ｐｙｔｈｏｎ，好。", "propose", {"colon": None, "text": "我们用Ｐｙｔｈｏｎ，好。"}),
        ("Propose: We don’t say “maybe”.", "propose", {"colon": ": ", "text": "We don’t say “maybe”."}),
        ("reject P4 - too vague", "reject", {"ref": "P4", "text": "too vague"}),
        ("set language to German, please", "set", {"value": "German"}),
        ("project new “Less is more”", "project", {"name": "Less is more"}),
        ("Clear!", "new", {}),
        ("digest off please", "digest", {}),
        ("approve P4, thanks!", "approve", {"ref": "P4"}),
        ("Quiet please.", "quiet", {}),
        ("propose We always say please", "propose", {"colon": None, "text": "We always say please"}),
        ("**approve Ｐ５**", "approve", {"ref": "P5"}),
        ("```approve P4```", "approve", {"ref": "P4"}),
        ("\u200bapprove `P4`", "approve", {"ref": "P4"}),
        ("Approve P4 👍🏽", "approve", {"ref": "P4"}),
        ("approve P4 :+1::skin-tone-2: thanks", "approve", {"ref": "P4"}),
        ("approve P4, looks good to me!", "approve", {"ref": "P4"}),
        ("I approve P4", "approve", {"ref": "P4"}),
        ("I reject P4.", "reject", {"ref": "P4", "text": None}),
        ("approve P1, P2 and P3.", "approve", {"ref": "P1, P2 and P3"}),
        ("reject P1 and P2", "reject", {"ref": "P1 and P2", "text": None}),
        ("reject P1、P2：太贵，不行", "reject", {"ref": "P1、P2", "text": "太贵，不行"}),
        ("/reject Ｐ４太贵", "reject", {"ref": "P4", "text": "太贵"}),
        ("reject P4. Too vague.", "reject", {"ref": "P4", "text": "Too vague."}),
        ("amend Ｐ４：周五，不是周四", "amend", {"ref": "P4", "text": "周五，不是周四"}),
        ("amend P4 to We pair", "amend", {"ref": "P4", "text": "We pair"}),
        ("amend P4 To ship, we test", "amend", {"ref": "P4", "text": "To ship, we test"}),
        ("/question Ｑ２ owner me", "question", {"number": "2", "text": "owner me"}),
        ("*Propose:* We *do* pair", "propose", {"colon": ": ", "text": "We *do* pair"}),
        ("I’d like to propose we pair", "propose", {"colon": None, "text": "we pair"}),
        ("work new fix the page that is slow", "work", {"text": "fix the page that is slow"}),
        ("work new: hires need laptops", "work", {"text": "hires need laptops"}),
        ("show me the pack", "pack", {"number": None}),
        ("show d3", "why", {"letter": "D", "number": "3"}),
        ("What can you do?", "help", {}),
        ("帮助", "help", {}),
        ("help with `question:`", "help", {"word": "question"}),
        ("revert", "help", {"word": "revert"}),
        ("/minutebook", "help", {}),
        ("pack？", "pack", {"number": None}),
    ],
)
def test_a_command_is_read_however_it_is_typed(text, name, arguments):
    parsed = parse(text)
    assert (parsed.name, parsed.arguments) == (name, arguments)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("aprove P4", "approve P4`"),
        ("/propse We use tabs", "propose We use tabs`"),
        ("propse We use tabs", "propose We use tabs`"),
        ("Porpose: We use tabs", "propose: We use tabs`"),
        ("questoin: who does the logo?", "question: who does the logo"),
        ("remmember I like tea", "remember I like tea`"),
        ("delete d3", "propose remove D3`"),
        ("Change D3 to Mondays", "propose change D3: TEXT`"),
        ("answer Q2：周五", "propose answer Q2: TEXT`"),
        ("/frobnicate", "help`"),
        ("/minutebook 🎉", "help`"),
        ("/approve the lot", "approve P4`"),
        ("approve D4", "approve P4`"),
        ("amend P4", "amend P4: TEXT`"),
        ("hlep", "help`"),
        ("serch deploys", "search deploys`"),
        ("accept p7", "No vote is counted.*approve P7`"),
        ("P7 lgtm", "No vote is counted.*approve P7`"),
        ("同意Ｐ７。", "No vote is counted.*approve P7`"),
        ("please approve P7", "No vote is counted.*approve P7`"),
        ("approve P7?", "No vote is counted.*approve P7`"),
        ("approve P7 👎", "No vote is counted"),
        ("I approve P7 if the tests pass", "No vote is counted"),
        ("I reject P7 by mistake, how do I undo it?", "reject P7 REASON`"),
        ("I reject P7 and approve P8", "reject P7 REASON`"),
        ("disapprove P7", "reject P7 REASON`"),
        ("reject P7, P8 is better", "No vote is counted"),
        ("/reject P7?", "No vote is counted"),
        ("cancel P7", "withdraw P7`"),
        ("undo R2", "revert r2`"),
        ("resolve Q1", "propose answer Q1: TEXT`"),
        ("policy quorum 3", "propose policy quorum 3`"),
        ("Decision: we pair", "propose TEXT`"),
        ("approve no. 9", "No vote is counted.*approve P9`"),
        ("accept h1", "handoff accept H1`"),
        ("remove F1", "fact remove F1`"),
        ("propose, we pair", "propose TEXT`"),
        ("W1 done", "work done W1`"),
        ("work W2 next ask Kim", "work W2 next: TEXT`"),
        ("/work frobnicate", "help work` has its other forms"),
    ],
)
def test_a_mistyped_command_is_told_what_to_type(text, remedy):
    with pytest.raises(Refused, match=remedy):
        parse(text)


@pytest.mark.parametrize("text", ["yes", "LGTM!", "I approve", "+1", "同意"])
def test_bare_assent_is_no_vote_and_stays_part_of_the_talk(text):
    assert parse(text).name == "assent"
    assert not is_command(text)


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("I object to P4 because it is demo day", "reject P4 because it is demo day"),
        ("I disagree with P4: too costly", "reject P4 too costly"),
        ("veto P4 — too costly", "reject P4 too costly"),
        ("拒绝 P4：太贵", "reject P4 太贵"),
        ("suggest P4 We deploy on Mondays", "suggest P4: We deploy on Mondays"),
        ("concern about P4: the cost", "concern P4: the cost"),
        ("replace D1 with We deploy on Mondays", "propose change D1: We deploy on Mondays"),
        ("修改 P4：周三发布", "amend P4: 周三发布"),
    ],
)
def test_a_near_miss_keeps_the_words_that_follow_its_id(text, command):
    with pytest.raises(NearMiss) as slip:
        parse(text)
    assert slip.value.command == command


@pytest.mark.parametrize(
    "text",
    [
        "I disagree with P4, what else could we do?",
        "no, P4: the other one",
        "block P1 incidents from the digest",
        "不同意P4的人多吗",
        "我不同意P4，还有别的办法吗？",
        "suggest P99 latency alerts for checkout",
        "concern about P99 latency: any ideas",
        "replace D1 with what?",
    ],
)
def test_talk_about_an_id_is_no_near_miss(text):
    assert parse(text) is None
