"""A model that finds the lines which begin "We will", "Who" or "I'll", and words them anew each time."""

import json
import re

KINDS = {"We will": "decision", "Who": "question", "I'll": "work"}
MINUTES = b"# Call of 2027-02-22\n\nRESOLVED: Use Postgres.\n\nSome talk.\n\nRESOLVED: Ship on Tuesdays.\n"


class Finder:
    def __init__(self, chat):
        self.suffix, self.bearings, self.reads = "", [], 0
        chat.model.default = self

    def __call__(self, request):
        shown = json.loads(request.lines[-1].text)
        if "lines" not in shown:
            return json.dumps({"entries": self.bearings})
        self.reads += 1
        found = []
        for line in shown["lines"]:
            if said := re.match(rf"\[(\d+)\] (?:\w+: )?(({'|'.join(KINDS)}) .*)", line):
                text, _, why = said[2].partition(" because ")
                entry = {"line": int(said[1]), "quote": text, "kind": KINDS[said[3]], "why": why, "sure": True}
                found.append(entry | {"text": text + self.suffix})
        return json.dumps({"found": found, "withdrawn": []})


def transcript(decisions, filler=60):
    """Each decision is followed by about 100 characters a line of other talk."""
    talk = "Line {}.{} is only people talking about the weather, their lunch and the state of the coffee machine."
    lines = ([f"We will build part{n}.", *(talk.format(n, at) for at in range(filler))] for n in range(decisions))
    return "\n\n".join(line for each in lines for line in each).encode()
