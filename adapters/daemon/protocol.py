"""What a daemon and the HTTP server say to each other: one JSON object a frame. A new field needs a default."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from minutebook.bot.features.agents.formats import Borrow, Hold, Lent
from minutebook.storage.records.daemons import Outcome

# The version is in the path, so that an HTTP server can serve two while daemons are upgraded.
PAIR_PATH, PATH = "/daemon/v1/pair", "/daemon/v1"
# Why the HTTP server closes a socket for good. With FORGOTTEN, none of the person's notes is left either.
REVOKED, REPLACED, FORGOTTEN = 4401, 4409, 4410
LARGEST_FRAME_BYTES = 8_000_000

# Both name files on the daemon's machine.
Key = Annotated[str, Field(pattern=r"^[0-9a-f-]{1,64}$")]
# Empty while the daemon has seen no branch.
BranchName = Annotated[str, Field(max_length=255)]


class Pair(BaseModel):
    name: str = Field(max_length=500)


class Paired(BaseModel):
    token: str = Field(pattern=r"^\w{1,100}$")
    # The account, whose notes all its daemons on one machine share.
    owner: str


class Hello(BaseModel):
    branch: BranchName
    # This process has not been connected before.
    started: bool
    keeps_notes: bool


class Branch(BaseModel):
    kind: Literal["branch"] = "branch"
    name: BranchName


class Result(BaseModel):
    kind: Literal["result"] = "result"
    key: Key
    outcome: Outcome
    status: int | None = Field(default=None, gt=-(2**31), lt=2**31)
    output: str = ""


class Holding(BaseModel):
    """The notes that are safely on the daemon's disk."""

    kind: Literal["holding"] = "holding"
    notes: list[Key]


class HandBack(BaseModel):
    kind: Literal["hand back"] = "hand back"
    notes: dict[Key, str]


class Welcome(BaseModel):
    kind: Literal["welcome"] = "welcome"
    person: str
    project: str


class Start(BaseModel):
    kind: Literal["start"] = "start"
    key: Key
    number: int
    command: str
    suggested: bool


class Ask(BaseModel):
    """What became of a run that was sent on an earlier socket. It never starts one."""

    kind: Literal["ask"] = "ask"
    key: Key


class Stop(BaseModel):
    kind: Literal["stop"] = "stop"
    key: Key


class Keep(BaseModel):
    """Save these, if any, and answer with `Holding`."""

    kind: Literal["keep"] = "keep"
    notes: dict[Key, str]


class Erase(BaseModel):
    kind: Literal["erase"] = "erase"
    notes: list[Key]


Report = Branch | Result | Holding | HandBack | Lent
Order = Welcome | Start | Ask | Stop | Keep | Erase | Borrow | Hold
REPORTS: TypeAdapter[Report] = TypeAdapter(Annotated[Report, Field(discriminator="kind")])
ORDERS: TypeAdapter[Order] = TypeAdapter(Annotated[Order, Field(discriminator="kind")])
