import json

from minutebook.bot.persona.prompt import tokens
from minutebook.bot.ports.model import Completion, ToolCall
from tests.kit.documents import as_pdf, pdf_of

FILLER = [f"Section {number} goes over routine matters of the office once more." for number in range(1200)]
LINES = [*FILLER[:437], "The parking code is 4417.", *FILLER[437:811], "Zebras graze on the roof.", *FILLER[811:]]
HANDBOOK = {"handbook.txt": "\n".join(LINES).encode()}


async def test_the_model_is_shown_what_bears_on_the_question_and_can_search_the_rest(chat):
    chat.model.will(Completion("", calls=(ToolCall("1", "search", json.dumps({"query": "zebra"})),)), "4417.")
    asked = await chat.alice.says("@Alex What is the parking code?", files=HANDBOOK)
    first, second = chat.model.prompts
    assert "The parking code is 4417." in first
    assert "Zebras" not in first
    assert "Zebras graze on the roof." in second
    assert tokens(second) <= chat.options.prompt_tokens
    assert "parts of it" in chat.reply()

    await chat.alice.says("@Alex Where do zebras graze?", under=asked)
    assert "Zebras graze on the roof." in chat.model.prompt
    chat.reply()


async def test_a_file_is_found_where_its_message_would_be_and_goes_with_it(chat):
    async def search(who):
        await who.says("@Alex search zebras")
        return chat.reply()

    shared = await chat.alice.says("@Alex Read this.", files=HANDBOOK)
    await chat.alice.dm.says("Read this.", files={"mine.txt": b"Zebras frighten me."})
    chat.replies()
    found = await search(chat.bob)
    assert "handbook.txt" in found
    assert "Zebras graze on the roof." in found
    assert "frighten" not in found
    assert "frighten" in await search(chat.alice.dm)

    await chat.alice.deletes(shared)
    assert "graze" not in await search(chat.bob)
    assert not any("graz" in each.words for each in chat.read(lambda tx: tx.index.where()))


async def test_a_pdf_may_be_larger_than_a_text_file_and_a_scan_is_named(chat):
    await chat.restart(attachment_bytes=20)
    files = {"notes.pdf": as_pdf(["The parking code is 4417."]), "scan.pdf": pdf_of([None])}
    await chat.alice.says("@Alex Read these.", files=files)
    assert "The parking code is 4417." in chat.model.prompt
    assert "scan.pdf. It is a scan" in chat.reply()
