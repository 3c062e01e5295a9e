"""The tagger at run time: ONNX int8, with no torch."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from hsystem.core.errors import ModelError
from hsystem.core.folding import fold
from hsystem.core.resources import MODEL
from hsystem.core.spans import Span
from hsystem.ner.card import EMBEDDINGS, NETWORK, TOKENIZER, TRANSITIONS, WEIGHTS, ModelCard
from hsystem.ner.decoding import Decoder, tagged_runs
from hsystem.ner.windows import Window, Words, network_input, windows

_MOST_THREADS = 8


class Tagger:
    """Each window runs alone and unpadded: int8 scales are set per run, so a shared run would couple notes."""

    def __init__(self, folder: Path = MODEL) -> None:
        self.card = ModelCard.read(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Windows side by side beat threads inside one window.
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._network = onnxruntime.InferenceSession(folder / NETWORK, options, ["CPUExecutionProvider"])
            with safe_open(folder / WEIGHTS, "numpy") as weights:
                self._embeddings = weights.get_tensor(EMBEDDINGS)
                self._decoder = Decoder(weights.get_tensor(TRANSITIONS).astype(np.float32))
        except Exception as error:  # These libraries raise nothing narrower.
            raise ModelError(f"{folder} holds a damaged model file") from error
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))

    def tag(self, text: str) -> list[Span]:
        words = Words.of(fold(text), self._tokenizer)
        if not words.offsets:
            return []
        read = list(self._threads.map(partial(self._read, words), windows(words)))
        emissions, assertions = (np.concatenate(part) for part in zip(*read, strict=True))
        spans = []
        for first, end, label in tagged_runs(self._decoder.decode(emissions)):
            belief = assertions[first:end].sum(axis=0)
            likeliest = int(belief.argmax())
            spans.append(
                Span(
                    words.offsets[first][0],
                    words.offsets[end - 1][1],
                    self.card.labels[label],
                    self.card.assertions[likeliest],
                    float(belief[likeliest]) / (end - first),
                )
            )
        return spans

    def _read(self, words: Words, window: Window) -> list[NDArray[np.float32]]:
        pieces, starts = network_input(words, window, self._tokenizer)
        inputs = {
            "embeddings": self._embeddings[None, pieces].astype(np.float32),
            "word_starts": np.array([starts], dtype=np.int64),
        }
        kept = slice(window.keep_start - window.start, window.keep_end - window.start)
        return [output[0, kept] for output in self._network.run(None, inputs)]
