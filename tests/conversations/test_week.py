"""Five people, typing as people do."""


async def test_a_week(chat):
    alice, bob, carol = chat.alice, chat.bob, chat.carol
    dan, mei = chat.person("Dan"), chat.person("Mei")
    await dan.joins("general")

    # Monday
    await alice.says("@Alex *Propose:* “We deploy on Tuesdays.”")
    card = chat.reply()
    assert "only asking" not in card.text.lower()
    for near_miss in ("aprove P1", "please approve P1", "looks good to me"):
        await bob.says(f"@Alex {near_miss}", under=card)
        assert "approve P1" in chat.private(bob)
    assert chat.pack.revision == 0
    await bob.says("@Alex Approve p1 👍")
    assert chat.reply().text == "P1 is approved by Bob. The pack is now r1.\nD1 We deploy on Tuesdays."

    await carol.says("@Alex propose these:\n• Standup is at 9:30\n• No meetings on Wednesdays")
    assert "2 new decisions:\n1. Standup is at 9:30\n2. No meetings on Wednesdays" in chat.reply()
    await mei.says("@Alex question：我们用 Postgres 吗？负责人 @Dan，截止周三")
    assert "Q1 我们用 Postgres 吗？ (owner Dan · due Wed 3 Mar 2027)" in chat.reply()
    await mei.says("@Alex propose P2")
    assert "What should happen to P2?" in chat.private(mei)

    # Wednesday
    await chat.wait("2d")
    *_, digest = chat.replies()
    assert "due today" in digest
    assert digest.reply.mentions == ("dan",)
    await dan.says("@Alex propose answer Q1 yes")
    assert "New decision:\n我们用 Postgres 吗？ yes" in chat.reply()
    await dan.says("@Alex approve P2 and P3")
    assert "P3 is your own" in (refusal := chat.private(dan))
    assert "I have done nothing with P2 or P3." in refusal
    await mei.says("@Alex approve all")
    assert "P3 answer Q1: 我们用 Postgres 吗？ yes" in chat.private(mei)
    assert chat.pack.revision == 2
    await mei.says("@Alex ａｐｐｒｏｖｅ　Ｐ２、Ｐ３。")
    assert [each.text[:14] for each in chat.replies()] == ["P2 is approved", "P3 is approved"]

    # Friday
    await chat.wait("2d")
    assert "Published since the last digest" in chat.reply()
    await bob.dm.says("I propose we hire a designer")
    assert "Check before it is sent" in chat.reply()
    await bob.dm.says("yes")
    assert "Your draft is not sent yet" in chat.reply()
    for talk in ("work new hires need laptops", "sounds good"):
        await carol.says(f"@Alex {talk}")
        assert chat.reply().text == "Noted."
    await carol.says("@Alex show me the pack")
    assert "D4 我们用 Postgres 吗？ yes" in chat.reply()


async def test_approving_two_never_approves_a_text_that_the_first_rewrote(chat):
    await chat.agree("We deploy on Tuesdays.")
    for day in ("Mondays", "Fridays"):
        await chat.alice.says(f"@Alex propose change D1 to We deploy on {day}.")
        chat.reply()
    await chat.bob.says("@Alex approve P2 and P3")
    assert "would change P3" in chat.private(chat.bob)
    assert chat.pack.revision == 1
