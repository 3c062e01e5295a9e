"""BIO tags and their CRF decoding. Tag 0 is O; label k has B at 2k+1 and I at 2k+2."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OUTSIDE = 0
_SIDE_BY_SIDE = 4  # More would not fit in the processor's nearest cache.


class Run(NamedTuple):
    """A mention, as words."""

    first: int
    end: int
    label: str


def begin_tag(label: int) -> int:
    return 2 * label + 1


def legal_transitions(labels: int) -> NDArray[np.bool_]:
    """`legal[a, b]`: tag b may follow tag a. Row 0 also says how a sequence may start."""
    legal = np.ones((2 * labels + 1, 2 * labels + 1), dtype=bool)
    for inside in range(2, len(legal), 2):
        legal[:, inside] = False
        legal[inside - 1 : inside + 1, inside] = True
    return legal


class Decoder:
    """Exact Viterbi search, in which an illegal step scores minus infinity whatever was learned."""

    def __init__(self, transitions: NDArray[np.float32]) -> None:
        self._transitions = np.where(legal_transitions(len(transitions) // 2), transitions, np.float32(-np.inf))
        self._into = list(self._transitions.T.copy())

    def decode(self, sequences: Sequence[NDArray[np.float32]]) -> list[int]:
        """The tags of all the sequences, one after another. Each is decoded as if it came after an O."""
        groups = (sequences[at : at + _SIDE_BY_SIDE] for at in range(0, len(sequences), _SIDE_BY_SIDE))
        return [tag for group in groups for path in self._decode_together(group) for tag in path]

    def _decode_together(self, sequences: Sequence[NDArray[np.float32]]) -> list[list[int]]:
        lengths = np.array([len(sequence) for sequence in sequences])
        best = np.zeros((lengths.max(), len(sequences), len(self._transitions)), dtype=np.float32)
        for row, sequence in enumerate(sequences):
            best[: len(sequence), row] = sequence
        best[0] += self._transitions[OUTSIDE]
        # NumPy adds arrays of one shape faster than it broadcasts, even with the copy.
        steps = np.repeat(self._transitions[:, None], len(sequences), axis=1)
        totals = np.empty_like(steps)
        for before, now in zip(best.transpose(0, 2, 1)[..., None], best[1:], strict=False):
            totals[...] = before
            totals += steps
            now += np.maximum.reduce(totals)
        return [self._way_back(best[:length, row]) for row, length in enumerate(lengths)]

    def _way_back(self, best: NDArray[np.float32]) -> list[int]:
        """Each step is found again from the scores, which is cheaper than keeping pointers."""
        path = [int(best[-1].argmax())]
        for scores in best[-2::-1]:
            path.append(int((scores + self._into[path[-1]]).argmax()))
        return path[::-1]


def tagged_runs(tags: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """The first word, the word after the last, and the label of each mention."""
    for first, tag in enumerate(tags):
        if tag % 2:
            end = first + 1
            while end < len(tags) and tags[end] == tag + 1:
                end += 1
            yield first, end, tag // 2
