"""Saving a skill, and using it."""

import yaml

from minutebook.bot.features.agents.actions.runs import share_run
from minutebook.bot.reads.projects import person_in
from minutebook.storage.records.daemons import Outcome, Run, Stage
from minutebook.storage.records.places import Role, Visibility
from tests.facts.conftest import SKILL, ask, prompt_for, steps
from tests.kit.platform import Room


async def draft(chat, *lines):
    root = await chat.alice.says("The gateway keys: I ran keyctl and it worked.")
    chat.model.will(steps(*lines))
    return await ask(chat.alice, "skill save Rotate_Keys", under=root)


async def propose(chat, *lines):
    await chat.alice.clicks(await draft(chat, *lines), "Submit")
    return chat.card()


async def test_a_skill_saved_in_one_thread_is_used_in_another_on_another_platform(chat):
    shown = await draft(chat, "1. Run `keyctl spin --twice`.", "Restart the gateway.")
    assert "not proposed yet" in shown
    assert not chat.read(lambda tx: tx.proposals.where())
    await chat.alice.clicks(shown, "Submit")
    card = chat.card()
    assert "no skills" in await ask(chat.bob, "skills")
    await chat.bob.reacts(card)
    assert "The skill rotate-keys is recorded" in chat.reply()

    _, front, body = chat.git("show", f"main:{SKILL}").split("---\n")
    assert yaml.safe_load(front) == {"name": "rotate-keys", "description": "Rotate the signing keys of the gateway."}
    assert body == "\n1. Run `keyctl spin --twice`.\n2. Restart the gateway.\n"

    other = await chat.add_platform("other:1")
    other.rooms["ops"] = Room("ops", Visibility.PRIVATE, set(), joined=False)
    (dana,) = await chat.channel("ops", chat.person("Dana", Role.ADMIN, "ops", other), private=True)
    await dana.says("@Alex project join team")
    chat.replies(other)
    await chat.alice.reacts(chat.reply())
    chat.replies(), chat.replies(other)

    assert "rotate-keys" in await ask(dana, "skills")
    prompt = await prompt_for(dana, "where shall we have lunch?")
    assert "rotate-keys: Rotate the signing keys" in prompt
    assert "keyctl" not in prompt
    asked = len(chat.model.requests)
    assert "keyctl spin --twice" in await prompt_for(dana, "how do I rotate the gateway's signing keys?")
    assert len(chat.model.requests) == asked + 1


async def test_secrets_private_output_failed_runs_and_personal_paths_stay_out(chat):
    await ask(chat.alice, "remember my badge is NOTEWORD")
    chat.model.will("Your badge is NOTEWORD.")
    root = await chat.alice.says("@Alex I work in /home/alice/gateway, what now?")
    chat.reply()

    def runs(tx):
        account, channel = tx.accounts.find(external_id="alice"), tx.channels.find(external_id="general")
        for word, status, share in (("GOODWORD", 0, True), ("FAILWORD", 1, True), ("PRIVATEWORD", 0, False)):
            ended = {"outcome": Outcome.EXITED, "status": status, "output": f"{word} in /Users/alice/x"}
            run = tx.runs.add(Run(word, account.id, channel.id, root.id, None, "make", Stage.ENDED, tx.now, **ended))
            if share:
                share_run(tx, person_in(tx, channel, account), run.id)

    await chat.store.write(runs)
    await chat.wait("1m")
    chat.replies()
    chat.model.will(steps(r"cd C:\Users\alice\gateway", "export TOKEN=ghp_" + "A1b2" * 9))
    shown = await ask(chat.alice, "skill save rotate-keys", under=root)

    assert "GOODWORD" in chat.model.prompt
    assert not [word for word in ("FAILWORD", "PRIVATEWORD", "NOTEWORD", "/alice") if word in chat.model.prompt]
    await chat.alice.clicks(shown, "Submit")
    await chat.bob.reacts(chat.card())
    chat.reply()
    assert chat.git("show", f"main:{SKILL}").endswith("1. cd ~\\gateway\n2. export TOKEN=<secret>\n")


async def test_a_skill_that_changed_meanwhile_goes_back_for_review_and_can_be_removed(chat):
    first, second = await propose(chat, "Spin once."), await propose(chat, "Spin twice.")
    await chat.bob.reacts(first)
    chat.reply()
    await chat.bob.reacts(second)
    again = chat.reply()
    assert "Replace the skill rotate-keys" in again
    assert "Spin once" in await ask(chat.bob, "skill show rotate-keys")
    await chat.bob.reacts(again)
    chat.reply()
    assert "Spin twice" in chat.git("show", f"main:{SKILL}")

    await chat.bob.reacts(await ask(chat.alice, "skill remove rotate-keys"))
    assert "is removed" in chat.reply()
    assert SKILL not in chat.git("ls-tree", "-r", "main")


async def test_an_answer_that_is_no_procedure_makes_no_draft(chat):
    root = await chat.alice.says("Nice weather.")
    for answer in (steps(), "Sure!", '{"description": 1, "steps": "x"}'):
        chat.model.will(answer)
        assert "could not make a procedure" in await ask(chat.alice, "skill save x", under=root)
    assert not chat.read(lambda tx: tx.drafts.where())
