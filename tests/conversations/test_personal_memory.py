"""Notes and settings: whose answers they shape, and where."""


async def ask(chat, someone, text="@Alex What should I eat?"):
    await someone.says(text)
    chat.reply()
    return chat.model.prompt


async def test_a_private_note_is_used_for_its_owner_in_private_only(chat):
    await chat.alice.dm.says("remember I am allergic to quinces")
    assert "Saved as your note 1" in chat.reply()
    await ask(chat, chat.alice.dm, "I am also allergic to okapis.")

    for someone in (chat.bob.dm, chat.bob, chat.alice):
        prompt = await ask(chat, someone, "@Alex What am I allergic to?")
        assert "quinces" not in prompt
        assert "okapis" not in prompt
    await chat.bob.dm.says("memory")
    assert "You have no notes" in chat.reply()
    await chat.agree("We eat at noon.")
    assert "quinces" not in chat.git("log", "--all", "--patch")

    await chat.restart()
    assert "quinces" in await ask(chat, chat.alice.dm)
    await chat.alice.says("@Alex memory")
    assert "quinces" in chat.private(chat.alice)


async def test_a_note_goes_only_where_everyone_could_have_read_it_unless_widened(chat):
    alice, bob = await chat.channel("secret", chat.alice, chat.bob, private=True)
    await alice.says("@Alex remember I am allergic to quinces")
    chat.private(alice)
    assert "quinces" in await ask(chat, alice)
    assert "quinces" in await ask(chat, alice.dm)
    assert "quinces" not in await ask(chat, bob)
    assert "quinces" not in await ask(chat, chat.alice)

    await alice.says("@Alex remember everywhere 1")
    chat.private(alice)
    assert "quinces" in await ask(chat, chat.alice)
    assert "quinces" not in await ask(chat, chat.bob)


async def test_forgetting_a_note_erases_it_and_the_answers_that_used_it(chat):
    alice = chat.alice.dm
    await alice.says("remember I am allergic to quinces")
    chat.model.will("Anything but quinces.")
    await alice.says("What should I eat?")
    await alice.says("forget 1")
    assert "Your note 1 is erased" in chat.replies()[2]
    assert not chat.on_disk("quinces")
    assert "quinces" not in await ask(chat, alice)
    await alice.says("forget 1")
    assert "You have no note 1" in chat.reply()


async def test_a_turn_under_way_is_asked_again_without_the_forgotten_note(chat):
    alice = chat.alice.dm
    await alice.says("remember I am allergic to quinces")
    held = chat.model.hold("Anything but quinces.")
    await alice.says("What should I eat?", wait=False)
    await held.asked.wait()
    await alice.says("forget 1")
    assert "quinces" not in chat.model.prompt
    assert "Noted." in chat.replies()[-1]


async def test_settings_apply_everywhere_to_their_owner_until_forgotten(chat):
    for setting in ("language German", "length short", "timezone Asia/Tokyo"):
        await chat.alice.dm.says(f"set {setting}")
        assert "is now" in chat.reply()
    await chat.alice.dm.says("set timezone Mars/Olympus")
    assert "I can't use that time zone" in chat.reply()
    marks = ("German", "very short", "Asia/Tokyo")
    prompt = await ask(chat, chat.alice, "@Alex Tell me about zebras.")
    assert all(mark in prompt for mark in marks)
    prompt = await ask(chat, chat.bob)
    assert not any(mark in prompt for mark in marks)

    await chat.alice.says("@Alex forget me")
    chat.private(chat.alice)
    prompt = await ask(chat, chat.alice)
    assert not any(mark in prompt for mark in marks)
    assert not chat.on_disk("zebras")
