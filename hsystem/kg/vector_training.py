"""Train the Word2vec vectors. Needs the `train` extra."""

import zlib
from collections.abc import Collection, Iterable, Iterator
from random import Random

import numpy as np
from gensim.models import Word2Vec

from hsystem.core.folding import fold
from hsystem.kg.concepts import Concept
from hsystem.kg.vectors import Vectors, units

_DIMENSIONS, _WINDOW, _EPOCHS = 96, 8, 10
_GRAPH_PASSES, _LONGEST_SENTENCE = 6, 5000


def train_vectors(texts: Iterable[str], concepts: Collection[Concept], seed: int = 0) -> Vectors:
    read = (units(fold(text)) for text in texts)
    sentences = [note[at : at + _LONGEST_SENTENCE] for note in read for at in range(0, len(note), _LONGEST_SENTENCE)]
    sentences += _graph_sentences(concepts, Random(seed))
    Random(seed).shuffle(sentences)
    # One worker and a fixed hash make the result repeatable.
    model = Word2Vec(
        sentences,
        vector_size=_DIMENSIONS,
        window=_WINDOW,
        min_count=3,
        sg=1,
        epochs=_EPOCHS,
        seed=seed,
        workers=1,
        hashfxn=lambda unit: zlib.crc32(unit.encode()),
    ).wv
    frequency = np.log([model.get_vecattr(unit, "count") for unit in model.index_to_key])
    # All vectors lean one way; left in, that makes any two phrases look alike.
    centred = model.vectors - model.vectors.mean(axis=0)
    return Vectors(model.index_to_key, centred, (frequency.max() - frequency) / np.ptp(frequency))


def _graph_sentences(concepts: Collection[Concept], random: Random) -> Iterator[list[str]]:
    """A concept's labels side by side, in changing order, so that synonyms become neighbours."""
    for concept in concepts:
        labels = [*concept.names, *concept.stems]
        for _ in range(_GRAPH_PASSES):
            yield units(fold(" ".join(random.sample(labels, len(labels)))))
