"""Hosts with rules, and large repositories."""

import subprocess

import pytest
from pydantic import ValidationError
from yarl import URL

from minutebook.adapters.backup.archive import bundles_in, restore_clone, unpack, write_backup
from minutebook.adapters.cli.project_work import connect
from minutebook.bot.options import Options
from minutebook.bot.reads.facts import knowledge_of
from minutebook.bot.reads.repository import digest_line
from minutebook.storage.git.address import pull_request_link
from minutebook.storage.git.clone import GitClone
from minutebook.storage.git.damage import is_damaged
from tests.repository.team import Team, git
from tests.repository.test_faults import FOLDER, diagnosis, set_repository

WORDS = f"Commits must have verified signatures {'and so on ' * 60}as the handbook says"


def new_key(folder):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
    return folder / "key"


async def restart_with(chat, **options):
    chat.options = chat.options.model_copy(update=options)
    await chat.restart()


def lacking(clone):
    listing = git(clone, "rev-list", "--all", "--objects", "--missing=print")
    return {line[1:] for line in listing.splitlines() if line.startswith("?")}


@pytest.fixture
async def team(chat, tmp_path):
    team = Team(tmp_path)
    team.commit({"code.py": "1"})
    await set_repository(chat, team)
    return team


async def test_a_refusal_is_given_in_the_hosts_words_until_the_settings_meet_its_rules(chat, team, tmp_path):
    key, signers = new_key(tmp_path), tmp_path / "signers"
    signers.write_text(f"bot@example.org {key.with_suffix('.pub').read_text()}")
    team.before_push(
        f"""read old new ref
        for each in $(git rev-list $new --not --all); do
            signer=$(git -c gpg.ssh.allowedSignersFile={signers} log -1 --format='%G? %ce' $each)
            [ "$signer" = "G bot@example.org" ] || {{ printf '\\033[31m{WORDS}\\033[0m\\n'; exit 1; }}
        done"""
    )
    cards = [await chat.agree("We deploy on Tuesdays."), await chat.agree("Prices are in euros.")]
    await chat.alice.types("/digest")
    for text in (cards[0].text, cards[1].text, chat.reply().text, await diagnosis(chat)):
        assert WORDS in text
        assert "31m" not in text

    settings = {"git_name": "Pack Bot", "git_email": "bot@example.org", "git_message_suffix": "[skip ci]"}
    await restart_with(chat, git_signing_key=str(key), **settings)
    assert team.subjects() == [
        "Work",
        "Decide: We deploy on Tuesdays (team D1, r1) [skip ci]",
        "Decide: Prices are in euros (team D2, r2) [skip ci]",
    ]
    assert git(team.origin, "log", "-1", "--format=%an, %cn, %(trailers:key=Proposal)") == (
        "Pack Bot, Pack Bot, Proposal: P2"
    )
    assert cards[1].text.endswith(f"Commit {team.tip()[:7]}, pushed.")
    assert WORDS not in cards[0].text
    assert not await diagnosis(chat)
    assert not chat.read(lambda tx: digest_line(tx, tx.projects.get(1)))


async def test_the_reason_for_a_branch_of_its_own_is_given(chat, team):
    team.before_push('! grep -q " refs/heads/main$" || { echo Only signed commits here; exit 1; }')
    await chat.alice.types("/propose Prices are in euros.")
    await chat.bob.reacts(chat.reply())
    assert "Only signed commits here" in chat.replies()[-1].text
    assert "Only signed commits here" in chat.read(lambda tx: digest_line(tx, tx.projects.get(1)))


async def test_a_key_that_cannot_sign_is_named_and_nothing_goes_unsigned(chat, team, tmp_path):
    await restart_with(chat, git_signing_key=str(tmp_path / "key"))
    card = await chat.agree("We deploy on Tuesdays.")
    assert "MINUTEBOOK_GIT_SIGNING_KEY" in await diagnosis(chat)
    assert team.subjects() == ["Work"]
    new_key(tmp_path)
    await chat.wait("11s")
    assert f"Commit {team.tip()[:7]}, pushed." in card.text


@pytest.mark.parametrize(
    "setting", [{"git_name": "A <b>"}, {"git_name": "."}, {"git_email": "bot"}, {"git_message_suffix": "a\nb"}]
)
def test_what_git_cannot_hold_is_refused(setting):
    with pytest.raises(ValidationError):
        Options(**setting)


@pytest.mark.parametrize(
    ("host", "fields"),
    [("github.com", ("title", "body")), ("gitlab.com", ("merge_request[title]", "merge_request[description]"))],
)
def test_a_pull_request_has_a_title_and_a_body(host, fields):
    query = URL(pull_request_link(f"git@{host}:a/b.git", "x", "main", "A & b", "C (d)\n#e")).query
    assert [query[field] for field in fields] == ["A & b", "C (d)\n#e"]


async def test_only_the_files_that_the_bot_reads_are_fetched(chat, tmp_path):
    team, clone = Team(tmp_path), chat.home / "repos/team.git"
    git(team.origin, "config", "uploadpack.allowFilter", "true")
    team.commit({"code.py": "1", "AGENTS.md": "Use tabs."})
    team.protect()
    await connect(chat.store, chat.options, clone.parent, "team", team.origin.as_uri())
    await chat.alice.types("/propose Prices are in euros.")
    await chat.bob.reacts(chat.reply())
    chat.replies()
    assert "Use tabs." in repr(chat.read(lambda tx: knowledge_of(tx, 1, "")))

    team.merge("minutebook/main", "--squash")
    team.commit({"code.py": "2", f"{FOLDER}/PACK.md": lambda text: text.replace("euros", "yen")})
    await chat.wait("5m")
    assert "yen" in "".join(each.text for each in chat.replies())
    assert team.show("code.py", "minutebook/main") == "2"
    assert "euros" in team.show(f"{FOLDER}/PACK.md", "minutebook/main")
    assert lacking(clone) == {git(team.origin, "rev-parse", f"{each}:code.py") for each in ("main", "main~1")}
    assert not await diagnosis(chat)

    team.origin.rename(tmp_path / "away")
    assert "not pushed yet" in (await chat.agree("We deploy on Tuesdays.")).text
    assert await write_backup(chat.store, clone.parent, tmp_path / "backup") == 1
    (folder := tmp_path / "unpacked").mkdir()
    unpack(tmp_path / "backup", folder)
    assert await restore_clone(folder, *bundles_in(folder))
    restored = GitClone(folder, "team")
    assert not await is_damaged(restored)
    assert b"Tuesdays" in b"".join((await (await restored.branch("", FOLDER)).read([f"{FOLDER}/PACK.md"])).values())
