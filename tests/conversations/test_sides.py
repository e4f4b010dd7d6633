"""Projects and their sides: an agency (Alice, Bob) and its client (Cleo, Dan), each in a private channel."""

from types import SimpleNamespace

import pytest

from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.storage.records.places import Role, Visibility


def by_channel(chat, *words):
    """The new replies that have these words. All others count as read."""
    replies = [each for platform in chat.platforms for each in chat.replies(platform)]
    return {each.place.channel: each for each in replies if all(word in each for word in words)}


def seen_in(chat, channel):
    posts = [each for platform in chat.platforms for each in platform.sent if each.place.channel == channel]
    return "\n".join(text for each in posts for text in (*each.versions, each.text))


async def join(chat, asker, approver, name="agency"):
    await asker.types(f"/minutebook project join {name}")
    await approver.reacts(by_channel(chat, "asks to join")[approver.channel])
    assert asker.channel in by_channel(chat, "has joined")


async def send(chat, person, command):
    await person.types(command)
    await person.clicks(chat.private(person), "Submit")
    return by_channel(chat, "proposed by")


@pytest.fixture
async def apart(chat):
    cleo, dan = chat.person("Cleo", channel=None), chat.person("Dan", channel=None)
    alice, bob = await chat.channel("agency", chat.alice, chat.bob, private=True)
    cleo, dan = await chat.channel("client", cleo, dan, private=True)
    return SimpleNamespace(alice=alice, bob=bob, cleo=cleo, dan=dan)


@pytest.fixture
async def both(chat, apart):
    await join(chat, apart.cleo, apart.alice)
    return apart


async def test_public_channels_share_a_project_until_one_starts_its_own(chat):
    await chat.agree("Tabs.")
    (bob,) = await chat.channel("design", chat.bob)
    for command, answer in (
        ("project", "belongs to Team (team), now at r1"),
        ("project new Brand book", "belongs to Brand book (brand-book), at r0"),
        ("project leave", "belongs to Team"),
        ("project join brand book", "belongs to Brand book"),
        ("project join team", "belongs to Team"),
        ("project home", "now come to this channel"),
    ):
        await bob.types(f"/minutebook {command}")
        assert answer in chat.reply(), command
    await chat.alice.types("/propose Spaces.")
    await chat.bob.reacts(chat.reply())
    assert by_channel(chat, "The pack is now r2").keys() == {"general", "design"}


async def test_a_private_channel_gets_its_earlier_packs_back_and_nobody_else_does(chat, apart):
    for name in ("Two", "Three"):
        await apart.alice.types(f"/minutebook project new {name}")
        chat.reply()
    await apart.cleo.types("/minutebook project join agency")
    assert "no project agency" in chat.private(apart.cleo)
    await apart.alice.types("/minutebook project join agency")
    assert "belongs to agency" in chat.reply()


async def test_joining_needs_owners_and_shows_nothing_until_it_is_approved(chat, apart):
    await chat.agree("Our rate is secret.", apart.alice, apart.bob)
    await chat.agree("We pay late.", apart.cleo, apart.dan)
    await apart.alice.types("/propose Waiting idea.")
    await apart.dan.types("/minutebook project join agency")
    assert by_channel(chat, "Only an owner")
    await apart.cleo.types("/minutebook project join agency")
    card = by_channel(chat, "#client asks to join")["agency"]
    await apart.bob.reacts(card)
    assert "secret" not in seen_in(chat, "client")
    assert "Waiting idea" not in seen_in(chat, "client")
    await apart.alice.reacts(card)
    assert "from #client" in by_channel(chat, "Waiting idea")["client"]
    assert "pay late" not in seen_in(chat, "agency")

    cards = await send(chat, apart.cleo, "/minutebook project offer")
    assert "We pay late." in cards["agency"]


async def test_each_side_must_approve_and_each_is_told(chat, both):
    cards = await send(chat, both.alice, "/propose Launch in May.")
    assert "Needs an approval from #agency and from #client" in cards["client"]
    await both.bob.reacts(cards["agency"])
    assert "Needs an approval from #client: Cleo or Dan." in cards["agency"]
    assert chat.pack_of("agency").revision == 1
    await both.dan.reacts(cards["client"])
    assert by_channel(chat, "P2 is approved by Bob and Dan").keys() == {"agency", "client"}
    await both.dan.types("/minutebook why D1")
    assert "#agency" not in chat.reply()
    await both.bob.types("/minutebook why D1")
    assert "in #agency" in chat.reply()


async def test_sides_can_be_on_different_platforms(chat, apart):
    other = await chat.add_platform("other:X")
    (mia,) = await chat.channel("room", chat.person("Mia", channel=None, platform=other), private=True)
    await join(chat, mia, apart.alice)
    cards = await send(chat, mia, "/propose Launch in May.")
    await mia.reacts(cards["room"])
    await apart.bob.reacts(cards["agency"])
    assert by_channel(chat, "The pack is now r2").keys() == {"agency", "room"}


async def test_no_word_crosses_before_its_author_has_seen_the_readers(chat, both):
    said = await both.alice.says("@Alex propose Marker one.")
    check = chat.private(both.alice)
    assert "everyone in #agency, everyone in #client and anyone who can read its repository" in check
    await both.bob.clicks(check, "Submit")
    assert "no such draft" in chat.private(both.bob)
    assert "Marker" not in seen_in(chat, "client")
    await both.alice.clicks(check, "Submit")
    assert by_channel(chat, "Marker one.").keys() == {"agency", "client"}

    await both.alice.edits(said, "@Alex propose Marker two.")
    await both.alice.clicks(chat.private(both.alice), "Discard")
    chat.private(both.alice)
    for command in ("amend P2: Marker two.", "question: Marker two?"):
        await both.alice.says(f"@Alex {command}")
        chat.private(both.alice)
    await both.cleo.types("/pack")
    chat.reply()
    assert "Marker two" not in seen_in(chat, "client")
    await both.alice.says("@Alex submit")
    assert by_channel(chat, "Marker two?", "Not agreed yet").keys() == {"agency", "client"}


async def test_asking_for_a_status_shows_a_reason_on_its_own_side_only(chat, both):
    await send(chat, both.alice, "/propose Launch in May.")
    await both.cleo.says("@Alex reject P2 our budget is frozen")
    chat.replies()
    await both.dan.says("@Alex is P2 agreed?")
    assert "our budget is frozen" in chat.reply()
    await both.bob.says("@Alex is P2 agreed?")
    assert "P2 is not agreed: Launch in May. Cleo objects." in chat.reply()
    assert "budget" not in seen_in(chat, "agency")


async def test_a_reason_crosses_only_when_it_is_shared(chat, both):
    cards = await send(chat, both.alice, "/propose Launch in May.")
    said = await both.cleo.says("@Alex reject P2 our budget is frozen")
    held = by_channel(chat, "Your reason is not shared yet")["client"]
    assert "Cleo objects to P2." in seen_in(chat, "agency")
    assert "budget" not in seen_in(chat, "agency")
    assert "budget" in cards["client"]
    await both.cleo.clicks(held, "Share it")
    chat.private(both.cleo)
    assert "Cleo objects: our budget is frozen" in cards["agency"]
    await both.cleo.deletes(said)
    assert "no vote" in chat.private(both.cleo)
    assert "budget" not in cards["agency"]


async def test_the_model_warns_of_a_boundary_and_its_failure_stops_nothing(chat, both):
    cards = await send(chat, both.alice, "/propose boundary: Salaries.")
    await both.bob.reacts(cards["agency"])
    await both.dan.reacts(cards["client"])
    chat.replies()
    chat.model.will('{"broken": ["B1"]}', ModelFailed(next(iter(Failure)), "Check the server."))
    await both.alice.types("/propose Bob earns 90k.")
    check = chat.private(both.alice)
    assert "B1 Salaries." in check
    assert "This may break B1" in check
    await both.alice.types("/propose Bob earns 90k.")
    check = chat.private(both.alice)
    assert "B1 Salaries." in check
    assert "may break" not in check


async def test_a_draft_is_void_once_its_readers_have_changed(chat, apart):
    await apart.alice.types("/pack")
    chat.reply()
    await apart.alice.dm.says("propose Marker.")
    check = chat.private(apart.alice)
    await join(chat, apart.cleo, apart.alice)
    await apart.alice.clicks(check, "Submit")
    assert "have changed" in chat.private(apart.alice)


async def test_one_side_cannot_change_or_revert_the_rules_alone(chat, both):
    cards = await send(chat, both.alice, "/propose policy parties off")
    await both.bob.reacts(cards["agency"])
    await both.alice.types("/minutebook revert r1")
    assert "a side joined or left" in chat.private(both.alice)
    await both.alice.types("/propose policy approvers @Cleo")
    assert "nobody counts twice" in chat.private(both.alice)
    assert chat.pack_of("agency").revision == 1


async def test_someone_in_both_channels_counts_for_one_and_cannot_remove_the_other(chat, apart):
    await apart.alice.joins("client")
    await join(chat, apart.cleo, apart.alice)
    cards = await send(chat, apart.bob, "/propose Launch in May.")
    await apart.alice.reacts(cards["agency"])
    await apart.alice.reacts(cards["client"])
    await apart.alice.at("client").types("/minutebook project leave")
    assert "only by its own choice. Ask Cleo." in chat.private(apart.alice)
    assert chat.pack_of("agency").revision == 1


async def test_the_agency_does_not_stand_in_for_a_client_of_guests(chat, apart):
    alice, _ = await chat.channel("guests", chat.alice, chat.person("Gil", Role.GUEST, None), private=True)
    await alice.types("/minutebook project join agency")
    assert "Each side needs an approver" in chat.private(alice)


async def test_leaving_publishes_nothing_and_the_side_learns_nothing_more(chat, both):
    cards = await send(chat, both.alice, "/propose Double the fee.")
    own = await send(chat, both.cleo, "/propose Halve the fee.")
    await both.bob.reacts(cards["agency"])
    await both.cleo.types("/minutebook project leave")
    again = by_channel(chat, "Back for review")
    assert "#client has left" in seen_in(chat, "agency")
    assert "withdrawn" in own["agency"]
    assert "this channel has left" in cards["client"]
    assert not chat.pack_of("agency").items
    assert again.keys() == {"agency"}

    await both.cleo.reacts(cards["client"])
    assert "not counted" in chat.private(both.cleo)
    await chat.agree("Marker.", both.alice, both.bob)
    await both.cleo.dm.says("project join agency")
    assert "no project agency" in chat.private(both.cleo)
    assert "Marker" not in seen_in(chat, "client")

    await join(chat, both.cleo, both.alice)
    await both.bob.reacts(again["agency"])
    assert "Needs an approval from #client" in again["agency"]


async def test_a_side_that_turns_public_leaves_the_shared_project(chat, both):
    chat.platform.rooms["client"].visibility = Visibility.PUBLIC
    await both.dan.joins("client")
    assert "client" in by_channel(chat, "Who can read this channel has changed")
    await chat.agree("Marker.", both.alice, both.bob)
    assert "Marker" not in seen_in(chat, "client")


async def test_a_request_says_if_its_channel_is_public_and_ends_if_that_changes(chat, apart):
    await apart.cleo.types("/minutebook project join agency")
    card = by_channel(chat, "open to everyone in #client.")["agency"]
    chat.platform.rooms["client"].visibility = Visibility.PUBLIC
    await apart.dan.joins("client")
    assert "withdrawn" in card
    await apart.cleo.types("/minutebook project join agency")
    assert by_channel(chat, "open to everyone in the workspace of #client.")


async def test_a_public_channel_that_turns_private_gets_its_own_project(chat):
    (bob,) = await chat.channel("design", chat.bob)
    await bob.types("/propose Tabs.")
    chat.reply()
    chat.platform.rooms["design"].visibility = Visibility.PRIVATE
    await bob.joins("design")
    assert by_channel(chat, "Tabs.").keys() == {"general"}
    await bob.types("/minutebook project")
    assert "belongs to design" in chat.reply()


async def test_a_direct_message_names_its_project_and_can_switch(chat, apart):
    await apart.bob.types("/pack")
    chat.reply()
    await apart.bob.dm.says("propose Marker.")
    check = chat.private(apart.bob)
    assert "project agency it would reach everyone in #agency" in check
    await apart.bob.clicks(check, "Submit")
    cards = by_channel(chat, "Marker.")
    assert "Project: agency." in cards["dm-bob"]
    await apart.alice.reacts(cards["agency"])
    await apart.alice.types("/minutebook why D1")
    assert "direct message" not in by_channel(chat, "Added in r1")["agency"]

    await apart.bob.dm.says("project switch team")
    assert "working in Team" in chat.private(apart.bob)
    await apart.bob.dm.says("questions")
    assert "Project: Team." in chat.private(apart.bob)
    await apart.bob.dm.says("project switch client")
    assert "no project client" in chat.private(apart.bob)
