"""Embeddings from a server's /embeddings endpoint."""

import math
from collections.abc import Sequence

from minutebook.adapters.model.client import ChatModel, Server, connection_errors
from minutebook.adapters.model.errors import Refusal, explain
from minutebook.bot.ports.model import Failure, ModelFailed

SETTING = "MINUTEBOOK_EMBEDDING_MODEL"


class RemoteEmbedder:
    def __init__(self, server: Server, name: str) -> None:
        self.name = name
        self._seconds = server.silence_seconds
        # Only for its client, which it loads lazily and sets up for this server.
        self._connection = ChatModel(server, name)

    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        client = await self._connection.open()
        import httpx2
        import openai

        body = {"model": self.name, "input": list(texts)}
        try:
            response = await client.post(
                "/embeddings", body=body, cast_to=httpx2.Response, options={"timeout": self._seconds}
            )
        except openai.APIStatusError as error:
            raise explain(Refusal(error.status_code, error.body), self.name, SETTING) from None
        except connection_errors():
            raise ModelFailed(
                Failure.UNAVAILABLE, "The embedding server cannot be reached. Check OPENAI_BASE_URL."
            ) from None
        try:
            rows = sorted(response.json()["data"], key=lambda row: row.get("index") or 0)
            vectors = [[float(value) for value in row["embedding"]] for row in rows]
        except (ValueError, KeyError, TypeError, AttributeError):
            vectors = []
        if len(vectors) != len(texts) or not all(vector and math.isfinite(sum(vector)) for vector in vectors):
            raise ModelFailed(
                Failure.MISCONFIGURED, f"The server's answer holds no embeddings. Check {SETTING} and OPENAI_BASE_URL."
            )
        return vectors

    async def close(self) -> None:
        await self._connection.close()
