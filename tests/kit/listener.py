"""A small model that tells the listener's four tasks apart by the answer that each asks for."""

import json
import re
from datetime import timedelta

from tests.kit.model import FakeModel


def finding(text="", kind="decision", *, sure=True, quote=None, withdrawn=()):
    """Unless told otherwise, it quotes the second and third word of its text."""
    quote = quote or " ".join(str(text).split()[1:3])
    entry = {"line": 1, "quote": quote, "kind": kind, "text": text, "why": "", "sure": sure}
    news = kind == "observation"
    return json.dumps({"found": [entry] if text and not news else [], "withdrawn": withdrawn, "news": text * news})


def findings(*answers):
    return json.dumps({"found": [entry for each in answers for entry in json.loads(each)["found"]]})


def talk_in(request):
    return "\n".join(line.partition("] ")[2] for line in json.loads(request.lines[-1].text)["lines"])


class SmallModel(FakeModel):
    def __init__(self):
        super().__init__()
        # From words in the talk to what it then reports. The last that the talk holds counts.
        self.hears = {}
        self.verdict = "unrelated"
        # A note with this word in it is an opinion.
        self.opinion = "sloppy"
        self.default = self._answer

    def asked_for(self, field):
        return [request.lines[-1].text for request in self.requests if field in request.schema["properties"]]

    def _answer(self, request):
        fields, text = request.schema["properties"], request.lines[-1].text
        if "verdict" in fields:
            return json.dumps({"verdict": self.verdict})
        if "opinions" in fields:
            return json.dumps({"opinions": [int(n) for n in re.findall(rf"(?m)^(\d+)\. .*{self.opinion}", text)]})
        if "found" in fields:
            text = talk_in(request)
        heard = [answer for words, answer in self.hears.items() if words in text]
        if "text" in fields:
            return json.dumps({"text": json.loads(heard[-1])["found"][0]["text"] if heard else ""})
        return heard[-1] if heard else finding()


async def start_listening(chat):
    chat.small_model = SmallModel()
    await chat.restart()


async def skip(chat, **length):
    """One round after a leap in time, where `chat.wait` would run each round on the way."""
    chat.clock.advance(timedelta(**length or {"minutes": 5}))
    await chat.tick()


async def settle_on_postgres(chat, first, second):
    chat.small_model.hears["Postgres"] = finding("The billing service will use Postgres.")
    root = await first.says("Shall the billing service use Postgres?")
    await second.says("Agreed, let's go with that.", under=root)
    return root


def board(chat):
    return chat.read(lambda tx: tx.findings.where())
