"""Annotated notes as padded batches of windows."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from hsystem.core.spans import ATTRIBUTES, LINKS, Span
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.card import BATCH_PIECES
from hsystem.ner.decoding import OUTSIDE, begin_tag
from hsystem.ner.training.model import TrainableTagger
from hsystem.ner.windows import PADDING, UNKNOWN, WINDOW_PIECES, Window, Words, network_input, windows
from hsystem.notes.layout import lay_out

UNMARKED = -100  # Nothing to learn here.
_HIDDEN_PIECES = 0.02


class Batch(NamedTuple):
    """Of one window, or with a first dimension, of several."""

    pieces: Tensor
    word_starts: Tensor
    tags: Tensor
    attributes: Tensor  # [word, attribute]: the place of its value.
    links: Tensor  # [word, kind]: the word that it points to.


def word_tags(spans: Iterable[Span], words: Words, labels: Sequence[str]) -> list[int]:
    """A span takes every word that it touches."""
    tags = [OUTSIDE] * len(words.offsets)
    for span in spans:
        begin, own = begin_tag(labels.index(span.label)), words.within(span.start, span.end)
        for word in own:
            tags[word] = begin + (word > own.start)
    return tags


def examples(note: AnnotatedNote, tokenizer: Tokenizer, labels: Sequence[str], random: Random) -> Iterator[Batch]:
    """Windows of a random size, so that each epoch cuts a note elsewhere."""
    layout = lay_out(note.text)
    words, spans = Words.of(layout.text, tokenizer), layout.spans_in_view(note.spans)
    tags, placed = word_tags(spans, words, labels), [(span, words.within(span.start, span.end)) for span in spans]
    placed = [(span, own) for span, own in placed if own and tags[own.start] == begin_tag(labels.index(span.label))]
    linked = {link.kind for span in spans for link in span.links}
    for window in windows(words, layout.context_at, random.randint(WINDOW_PIECES // 2, WINDOW_PIECES * 9 // 8)):
        pieces, word_starts = network_input(words, window)
        pieces = [UNKNOWN if random.random() < _HIDDEN_PIECES else piece for piece in pieces]
        columns = pieces, word_starts, _whole_mentions(tags, window), *_marks(placed, window, linked)
        yield Batch(*map(torch.tensor, columns))


def _whole_mentions(tags: Sequence[int], window: Window) -> list[int]:
    """A mention whose beginning lies outside the window begins again."""
    return [
        tags[word] - (tags[word] != OUTSIDE and tags[word] % 2 == 0 and before != word - 1)
        for before, word in zip([None, *window.words], window.words, strict=False)
    ]


def _marks(
    placed: Sequence[tuple[Span, range]], window: Window, linked: set[str]
) -> tuple[list[list[int]], list[list[int]]]:
    """Only kept words are taught, since the others may lack their context. A note teaches the links that it has."""
    rows = {word: row for row, word in enumerate(window.words)}
    first_rows = {span.start: rows[own.start] for span, own in placed if own.start in rows}
    attributes = [[UNMARKED] * len(ATTRIBUTES) for _ in window.words]
    links = [[UNMARKED] * len(LINKS) for _ in window.words]
    for span, own in placed:
        if own.start not in window.kept:
            continue
        if (marked := span.attributes) is not None:
            places = [next((n for n, one in enumerate(values) if one in marked), 0) for values in ATTRIBUTES.values()]
            for word in filter(rows.__contains__, own):
                attributes[rows[word]] = places
        for column, (name, kind) in enumerate(LINKS.items()):
            if name in linked and span.label in kind.sources:
                target = span.target(name)
                if target is not None or kind.optional:
                    links[rows[own.start]][column] = first_rows.get(span.start if target is None else target, UNMARKED)
    return attributes, links


def note_batches(
    notes: Iterable[AnnotatedNote], model: TrainableTagger, random: Random, pieces: int = BATCH_PIECES
) -> list[Batch]:
    """Windows of like length together, to spare padding."""
    found = (one for note in notes for one in examples(note, model.tokenizer, model.card.labels, random))
    groups: list[list[Batch]] = [[]]
    for example in sorted(found, key=lambda example: len(example.pieces) + 4 * random.random()):
        if groups[-1] and (len(groups[-1]) + 1) * len(example.pieces) > pieces:
            groups.append([])
        groups[-1].append(example)
    random.shuffle(groups)
    paddings = (PADDING, 0, OUTSIDE, UNMARKED, UNMARKED)
    return [
        Batch(
            *(pad_sequence(list(rows), True, pad) for rows, pad in zip(zip(*group, strict=True), paddings, strict=True))
        )
        for group in groups
    ]
