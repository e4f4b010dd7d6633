"""The `search` command, and the index behind it."""

import pytest

from minutebook.bot.actions.embedding import embed_soon
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.bot.rules.hits import excerpt


async def found(chat, person, text):
    await person.says(f"@Alex search {text}")
    return chat.reply()


async def test_search_gives_the_pack_and_the_talk_with_links(chat):
    await chat.agree("We deploy on Tuesdays.")
    await chat.alice.types("/propose We deploy from main only.")
    chat.reply()
    (bob,) = await chat.channel("backend", chat.bob)
    said = await bob.says("Deploying took *an hour* again <@here>")
    await bob.says("Lunch, anyone?")

    reply = await found(chat, chat.carol.dm, "deployment")
    assert "Agreed: D1 We deploy on Tuesdays." in reply
    assert "Proposed, not agreed: P2" in reply
    assert "In talk, which is not a decision" in reply
    assert "Bob in #backend, under a minute ago: Deploying took *an hour* again <@here>" in reply
    assert f"https://chat.example/backend/{said.id}" in reply.reply.text
    assert "Lunch" not in reply
    assert not chat.model.requests

    await chat.carol.dm.types("/minutebook search #backend")
    assert "Lunch" in chat.private(chat.carol)


async def test_every_script_is_found_and_no_query_is_an_error(chat):
    said = {
        "迁移": "数据库迁移推迟到周五",
        "猫": "我的猫生病了",
        "リリースはいつですか": "次のリリースは金曜日です",
        "배포": "배포는 금요일입니다",
        "resume cafe": "Send the RÉSUMÉ to the café",
        "बैठक": "कल बैठक है",
        "foo-bar\" OR NEAR(* '; --": "the foo-bar's flag",
    }
    for text in said.values():
        await chat.bob.says(text)
    for query, text in said.items():
        reply = await found(chat, chat.alice, query)
        assert [each for each in said.values() if each in reply] == [text]
    assert "I found nothing" in await found(chat, chat.alice, "the ***")
    await chat.alice.says("@Alex search is slow today")
    assert chat.reply().text == "Noted."


async def test_edits_and_deletions_leave_the_index_and_the_file(chat):
    first, second = await chat.bob.says("The codeword is zorblax"), await chat.bob.says("Or else quixotl")
    assert chat.on_disk("zorblax")
    await chat.bob.edits(first, "The codeword is marmot")
    await chat.bob.deletes(second)
    assert not chat.on_disk("zorblax")
    assert not chat.on_disk("quixotl")
    assert "The codeword is marmot" in await found(chat, chat.alice, "marmot")
    assert "I found nothing" in await found(chat, chat.alice, "zorblax quixotl")

    chat.store.write_now(lambda tx: tx.connection.exec_driver_sql("DELETE FROM messages"))
    assert "I found nothing" in await found(chat, chat.alice, "marmot")


async def test_a_note_is_found_only_by_its_owner_in_private(chat):
    await chat.alice.dm.says("remember my locker code is zorblax")
    await chat.alice.dm.says("My other locker has quixotl")
    chat.replies()
    for person in (chat.bob.dm, chat.alice):
        assert "I found nothing" in await found(chat, person, "locker")
    reply = await found(chat, chat.alice.dm, "locker")
    assert "zorblax" in reply
    assert "quixotl" in reply


class Meanings:
    """Two dimensions: shipping and food."""

    name = "meanings"
    down = False

    async def embed(self, texts):
        if self.down or any("poison" in text for text in texts):
            raise ModelFailed(Failure.UNAVAILABLE if self.down else Failure.REFUSED, "no")
        topics = (("ship", "release"), ("lunch", "pizza"))
        return [[float(any(word in text for word in words)) for words in topics] for text in texts]


async def test_meaning_is_searched_once_embedded_and_words_when_the_model_is_down(chat):
    chat.app.services.embedder = embedder = Meanings()
    said = [await chat.bob.says(text) for text in ("The release is on Friday", "poison", "pizza at noon")]
    assert "I found nothing" in await found(chat, chat.alice, "when do we ship")
    await chat.store.write(embed_soon)
    await chat.tick()
    reply = await found(chat, chat.alice, "when do we ship")
    assert "The release is on Friday" in reply
    assert "pizza" not in reply

    await chat.bob.edits(said[0], "More pizza on Friday")
    assert "I found nothing" in await found(chat, chat.alice, "ship")
    await chat.wait("30s")
    assert "More pizza" in await found(chat, chat.alice, "lunch")
    await chat.bob.deletes(said[0])
    assert chat.read(lambda tx: tx.vectors.count()) == 1

    embedder.down = True
    assert "pizza at noon" in await found(chat, chat.alice, "pizza")


@pytest.mark.parametrize("before", [0, 50, 500])
def test_an_excerpt_shows_the_word_that_was_sought(before):
    shown = excerpt(f"{'a ' * before}Deploying {'b ' * 500}", ["deplo"], 100)
    assert "Deploying" in shown
    assert len(shown) <= 100
