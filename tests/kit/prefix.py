"""A talk in which everything that may differ between turns does, for seeing what their requests share."""

from datetime import timedelta

from minutebook.adapters.model.client import ChatModel, Server
from minutebook.bot.persona.tools import TOOLS
from minutebook.bot.ports.model import Line, Request
from tests.kit.model_server import ModelServer


async def bodies_of_a_talk(chat, subject, lacks=()):
    async with ModelServer(lacks=lacks) as server:
        chat.model = ChatModel(Server(server.url, server.key), server.model)
        await chat.model.complete(Request((Line("user", "Do you take tools?"),), 10, TOOLS))
        await chat.restart()
        await chat.bob.becomes(zone="Pacific/Kiritimati")
        await chat.carol.types("/remember I look after billing")
        server.requests.clear()
        for person in (chat.alice, chat.bob, chat.carol, chat.gus):
            thread = await person.says("@Alex hello")
            await person.says(f"@Alex what did we decide about {subject}?", under=thread)
            await (person if person is chat.gus else person.dm).says("@Alex 今天有什么要做的？")
            await person.types(f"/propose {person.id} brings the cake.")
            chat.clock.advance(timedelta(minutes=40))
        chat.replies()
        await chat.model.close()
        return server.requests


def shared_start(texts):
    first, last = min(texts), max(texts)
    return first[: next((at for at, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))]
