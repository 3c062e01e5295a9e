"""The tagger at run time: ONNX int8, with no torch."""

import os
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from hsystem.core.errors import ModelError
from hsystem.core.networks import open_network
from hsystem.core.resources import MODEL
from hsystem.core.spans import LINKS, Link, Place, Span
from hsystem.ner.attributes import beliefs_of, likeliest
from hsystem.ner.card import EMBEDDINGS, NETWORK, TOKENIZER, TRANSITIONS, WEIGHTS, ModelCard
from hsystem.ner.decoding import OUTSIDE, Decoder, Run, begin_tag, tagged_runs
from hsystem.ner.integrity import verified_version
from hsystem.ner.links import chosen_links
from hsystem.ner.windows import Window, Words, network_input, windows
from hsystem.notes.layout import Layout, lay_out

Scores = list[NDArray[np.float32]]  # Tag scores, attribute probabilities and link scores; a row for each word.
_MOST_THREADS = 8
_SLOWER_FUSED = ["SkipLayerNormFusion"]


@dataclass(frozen=True)
class Tagging:
    """What the network made of a note. Offsets are in the layout's view."""

    spans: list[Span]  # With no attributes or links yet.
    card: ModelCard
    _words: Words
    _windows: list[Window]
    _emissions: NDArray[np.float32]
    _attributes: NDArray[np.float32]
    _links: list[NDArray[np.float32]]

    def qualify(self, spans: Sequence[Span]) -> list[Span]:
        """Give attributes and links to spans in order: the network's own, or any that were found another way."""
        last = len(self._words.offsets) - 1
        places = (self._words.within(span.start, span.end) for span in spans)
        runs = [
            Run(min(own.start, last), min(max(own.stop, own.start + 1), last + 1), span.label)
            for span, own in zip(spans, places, strict=True)
        ]
        links = chosen_links(runs, self._windows, self._links, self.card.links) if self.card.links else {}
        starts = {run.first: span.start for run, span in zip(runs, spans, strict=True)}
        return [
            Span(
                span.start,
                span.end,
                span.label,
                likeliest(beliefs),
                tuple(Link(kind, starts[word]) for kind, word in links.get(run.first, ())),
                beliefs,
            )
            for span, run, beliefs in zip(spans, runs, beliefs_of(runs, self._attributes, self.card), strict=True)
        ]

    def qualify_for(self, own: Callable[[Sequence[Span]], list[Span]], spans: Sequence[Span]) -> list[Span]:
        """For another network, which keeps its `own` answers for the labels that this one does not know."""
        pairs = zip(own(spans), self.qualify(spans), strict=True)
        return [lent if lent.label in self.card.labels else kept for kept, lent in pairs]

    def score(self, spans: Sequence[Span], place: Place) -> float:
        """The network's score for these being the only mentions in the place."""
        tags = dict.fromkeys(self._words.within(*place), OUTSIDE)
        for span in spans:
            begin, own = begin_tag(self.card.labels.index(span.label)), self._words.within(span.start, span.end)
            tags |= {word: begin + (word > own.start) for word in own}
        return float(self._emissions[list(tags), list(tags.values())].sum())

    def link_score(self, span: Span, kind: str, target: int | None) -> float:
        """The network's score for a link to the mention that starts at `target`, or for no link."""
        starts = span.start, span.start if target is None else target
        source, end = (self._words.within(start, start + 1).start for start in starts)
        at = bisect_right(self._windows, source, key=lambda window: window.kept.start) - 1
        words = self._windows[at].words
        if not self.card.links or source not in words or end not in words:
            return 0.0
        return float(self._links[at][words.index(source), list(LINKS).index(kind), words.index(end)])


class WindowTagger(ABC):
    """Each window runs alone and unpadded: int8 scales are set per run, so a shared run would couple notes."""

    def __init__(self, card: ModelCard, tokenizer: Tokenizer, transitions: NDArray[np.floating]) -> None:
        self.card, self.tokenizer, self._decoder = card, tokenizer, Decoder(transitions.astype(np.float32))

    @abstractmethod
    def _run(self, pieces: list[int], word_starts: list[int]) -> Scores: ...

    def _each(self, read: Callable[[Window], Scores], parts: list[Window]) -> Iterable[Scores]:
        return map(read, parts)

    def tag(self, text: str) -> list[Span]:
        """The mentions of a note, at their places in it as given."""
        layout = lay_out(text)
        tagging = self.read(layout)
        return layout.spans_in_original(tagging.qualify(tagging.spans))

    def read(self, layout: Layout) -> Tagging:
        words = Words.of(layout.text, self.tokenizer)
        if not (parts := list(windows(words, layout.context_at))):
            return Tagging([], self.card, words, [], np.empty((0, 0), np.float32), np.empty((0, 0), np.float32), [])
        outputs = list(self._each(lambda window: self._run(*network_input(words, window)), parts))
        emissions, attributes = (
            np.concatenate([output[kind][part.rows] for part, output in zip(parts, outputs, strict=True)])
            for kind in (0, 1)
        )
        # Windows that overlap lie within one sentence, and are decoded as one.
        sentences = np.split(emissions, [part.kept.start for part in parts[1:] if not part.continues])
        spans = [
            Span(words.offsets[first][0], words.offsets[end - 1][1], self.card.labels[label])
            for first, end, label in tagged_runs(self._decoder.decode(sentences))
        ]
        return Tagging(spans, self.card, words, parts, emissions, attributes, [output[-1] for output in outputs])


class Tagger(WindowTagger):
    def __init__(self, folder: Path = MODEL, threads: int | None = None) -> None:
        self.thread_count = threads or min(os.cpu_count() or 1, _MOST_THREADS)
        card = ModelCard.read(folder)
        self.version = verified_version(folder, card)
        try:
            self._network = open_network(folder / NETWORK, _SLOWER_FUSED)
            with safe_open(folder / WEIGHTS, "numpy") as weights:
                self._embeddings = weights.get_tensor(EMBEDDINGS)
                super().__init__(card, Tokenizer.from_file(str(folder / TOKENIZER)), weights.get_tensor(TRANSITIONS))
        except Exception as error:  # These libraries raise nothing narrower.
            raise ModelError(f"{folder} holds a damaged model file") from error
        self._input_type = np.float16 if "float16" in self._network.get_inputs()[0].type else np.float32
        self._threads: dict[int, ThreadPoolExecutor] = {}

    def _each(self, read: Callable[[Window], Scores], parts: list[Window]) -> Iterable[Scores]:
        """Windows side by side beat threads inside one window."""
        if len(parts) == 1 or self.thread_count == 1:
            return map(read, parts)
        if (process := os.getpid()) not in self._threads:  # A forked process inherits a pool, but not its threads.
            self._threads[process] = ThreadPoolExecutor(self.thread_count)
        # The longest first, so that the threads finish together. This thread is one of them.
        waiting, done = iter(sorted(parts, key=lambda part: -len(part.words))), {}

        def work() -> None:
            for part in waiting:
                done[part.kept] = read(part)

        others = [self._threads[process].submit(work) for _ in range(min(len(parts), self.thread_count) - 1)]
        work()
        for other in others:
            if not other.cancel():
                other.result()
        return [done[part.kept] for part in parts]

    def _run(self, pieces: list[int], word_starts: list[int]) -> Scores:
        inputs = {
            "embeddings": self._embeddings.take([pieces], axis=0).astype(self._input_type, copy=False),
            "word_starts": np.array([word_starts], dtype=np.int64),
        }
        return [output[0] for output in self._network.run(None, inputs)]
