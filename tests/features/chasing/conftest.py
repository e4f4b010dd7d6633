import pytest


@pytest.fixture(autouse=True)
async def no_digest(chat):
    await answer(chat.alice, "digest off")


async def name_approvers(chat, names="@Bob @Carol", quorum=1):
    await chat.agree(f"policy approvers {names}" + (f"\npolicy quorum {quorum}" if quorum > 1 else ""))
    chat.platform.notices.clear()


@pytest.fixture
async def named(chat):
    """Bob and Carol approve, and either is enough. It is Monday, 10:00 UTC."""
    await name_approvers(chat)
    return chat


async def propose(person, text="We deploy on Tuesdays."):
    await person.types(f"/propose {text}")
    return person.chat.reply()


def notice(person):
    found = person.chat.notices(person)
    assert len(found) == 1, [each.text for each in found]
    return found[0]


async def answer(person, text):
    await person.types(f"/{text}")
    return person.chat.reply()
