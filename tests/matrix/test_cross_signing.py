"""The bot's device is cross-signed, or `doctor` says how to have it so."""

import stat
from types import SimpleNamespace

import pytest

from minutebook.adapters.matrix.declaration import PLATFORM
from minutebook.bot.events import Said
from tests.kit.matrix.identity import cross_signed, master_key, recovery_key, set_up_recovery


@pytest.fixture
def run(world, inbox):
    async def once(device, **options):
        async with world.listening(device, inbox, keys="matrix", **options):
            pass

    return once


@pytest.fixture
def doctor(world, tmp_path):
    async def problems(device, recovery_key=""):
        settings = SimpleNamespace(
            home=tmp_path,
            matrix_homeserver=world.url,
            matrix_access_token=device.token,
            matrix_recovery_key=recovery_key,
        )
        return "\n".join(await PLATFORM.check(settings))

    return problems


async def test_a_new_account_is_signed_and_keeps_its_identity_with_a_new_token(world, bot, alice, run, tmp_path):
    await run(bot)
    assert await cross_signed(alice, bot)
    identity, second = await master_key(alice, bot), await world.another_device(bot)
    await run(second)
    assert await cross_signed(alice, second)
    assert await master_key(alice, bot) == identity
    [secrets] = (tmp_path / "matrix").glob("*.signing")
    assert stat.S_IMODE(secrets.stat().st_mode) == 0o600


async def test_doctor_changes_nothing_and_passes_a_sound_account(bot, alice, run, doctor, tmp_path):
    assert await doctor(bot) == ""
    assert (await master_key(alice, bot), (tmp_path / "matrix").exists()) == (None, False)
    await run(bot)
    assert await doctor(bot) == ""


@pytest.mark.parametrize(
    ("request_", "how"), [("/device_signing/", "answer lost"), ("/signatures/upload", "server error")]
)
async def test_a_failure_is_tried_again_and_holds_up_no_message(world, bot, alice, inbox, request_, how):
    room = await alice.create_room(bot)
    await bot.join(room)
    world.proxy.fail_next(request_, how)
    async with world.listening(bot, inbox):
        await inbox.next(Said, id=await alice.say(room, "hello"))
        assert await cross_signed(alice, bot)


async def test_an_existing_identity_is_kept_and_its_recovery_key_signs(bot, alice, run, doctor, capsys):
    key = await set_up_recovery(bot)
    identity = await master_key(alice, bot)
    # Before the first start it is only a note, so that `init` saves the token.
    assert await doctor(bot) == ""
    assert "MATRIX_RECOVERY_KEY" in capsys.readouterr().out
    await run(bot)
    assert not await cross_signed(alice, bot)
    assert "MATRIX_RECOVERY_KEY" in await doctor(bot)
    assert await doctor(bot, key) == ""
    await run(bot, recovery_key=key)
    assert await cross_signed(alice, bot)
    assert (await master_key(alice, bot), await doctor(bot)) == (identity, "")


@pytest.mark.parametrize(
    ("key", "cause"), [("my pass phrase 0", "is not a recovery key"), (recovery_key(bytes(32)), "does not open")]
)
async def test_a_wrong_recovery_key_is_named_and_not_shown(bot, alice, run, doctor, key, cause):
    await set_up_recovery(bot)
    await run(bot, recovery_key=key)
    problem = await doctor(bot, key)
    assert (cause in problem, key in problem, await cross_signed(alice, bot)) == (True, False, False)


async def test_a_server_that_wants_a_password_is_no_rejected_token(world, bot, alice, run, doctor):
    world.proxy.fail_next("/device_signing/", "password wanted")
    await run(bot)
    assert "interactive authentication" in await doctor(bot)
    await run(bot, recovery_key=await set_up_recovery(bot))
    assert (await cross_signed(alice, bot), await doctor(bot)) == (True, "")


async def test_an_identity_reset_elsewhere_is_noticed_and_not_undone(bot, alice, run, doctor):
    await run(bot)
    await set_up_recovery(bot)
    identity = await master_key(alice, bot)
    await run(bot)
    assert await master_key(alice, bot) == identity
    assert "MATRIX_RECOVERY_KEY" in await doctor(bot)


async def test_a_damaged_key_file_is_kept_and_stops_nothing(world, bot, run, doctor, tmp_path):
    await run(bot)
    [secrets] = (tmp_path / "matrix").glob("*.signing")
    secrets.write_text("{")
    second = await world.another_device(bot)
    await run(second)
    assert "is damaged" in await doctor(second)
    assert secrets.read_text() == "{"
