"""Embeddings from an ONNX sentence model, run in this process. It needs the `embeddings` extra."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from minutebook.adapters.cli.extras import needs_extra
from minutebook.adapters.model.embeddings import SETTING
from minutebook.bot.ports.model import Failure, ModelFailed

PREFIX = "local:"
# The smallest first.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MOST_TOKENS = 256


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        """`name` is the prefix, and then a folder or a repository on the Hugging Face Hub."""
        self.name = name
        self._source = name.removeprefix(PREFIX)
        self._thread = ThreadPoolExecutor(1, "embeddings")

    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        # One at a time, so that none is padded and a question never waits behind a whole batch.
        loop = asyncio.get_running_loop()
        return [await loop.run_in_executor(self._thread, self._embed, text) for text in texts]

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _embed(self, text: str) -> list[float]:
        tokenizer, session = self._loaded
        ids = tokenizer.encode(text).ids
        # The last one marks the end.
        ids = [*ids[:-1][: _MOST_TOKENS - 1], ids[-1]]
        given = {"input_ids": [ids], "attention_mask": [[1] * len(ids)], "token_type_ids": [[0] * len(ids)]}
        output = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})[0][0]
        vector: list[float] = (output.mean(axis=0) if output.ndim == 2 else output).tolist()
        return vector

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            tokenizer: Any = Tokenizer.from_file(self._file(["tokenizer.json"]))
            # The file has limits of its own. Version 1 changed how to lift them, and must compile it.
            if hasattr(tokenizer, "no_padding"):
                tokenizer.no_padding()
                tokenizer.no_truncation()
            else:
                tokenizer.padding = tokenizer.truncation = None
                tokenizer = tokenizer.compile()
            options = onnxruntime.SessionOptions()
            # Background work must leave the other cores to the chat.
            options.intra_op_num_threads = 1
            session = onnxruntime.InferenceSession(self._file(_WEIGHTS), options, ["CPUExecutionProvider"])
        except ImportError:
            raise ModelFailed(Failure.MISCONFIGURED, needs_extra(SETTING, "embeddings")) from None
        except Exception as error:
            # These libraries raise plain exceptions for a damaged file.
            raise ModelFailed(
                Failure.MISCONFIGURED,
                f"{self._source} cannot be loaded ({type(error).__name__}). {SETTING} must name a folder, or a "
                "repository that can be reached, with tokenizer.json and onnx/model.onnx.",
            ) from None
        return tokenizer, session

    def _file(self, names: Sequence[str]) -> str:
        if (folder := Path(self._source).expanduser()).is_dir():
            return str(next((folder / name for name in names if (folder / name).exists()), folder / names[0]))
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError

        for offline in (True, False):
            for name in names:
                try:
                    return str(hf_hub_download(self._source, name, local_files_only=offline))
                except EntryNotFoundError:
                    continue
        raise FileNotFoundError(names[0])
