"""BIO tags and their CRF decoding. Tag 0 is O; label k has B at 2k+1 and I at 2k+2."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

OUTSIDE = 0
# A tag this far below a word's best score is not searched. The learned transitions are far smaller.
_BEAM = 12.0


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
    """Viterbi search in which an illegal step scores minus infinity, whatever was learned."""

    def __init__(self, transitions: NDArray[np.float32]) -> None:
        legal = legal_transitions(len(transitions) // 2)
        self._into: list[list[float]] = np.where(legal, transitions, -np.inf).T.tolist()

    def decode(self, emissions: NDArray[np.float32]) -> list[int]:
        searched = emissions >= emissions.max(axis=1, keepdims=True) - _BEAM
        # O, and the B of each searched I, keep a legal path open.
        searched[:, OUTSIDE] = True
        searched[:, 1::2] |= searched[:, 2::2]
        choices: list[list[tuple[int, float]]] = [[] for _ in emissions]
        words, tags = np.nonzero(searched)
        for word, tag, emission in zip(words.tolist(), tags.tolist(), emissions[searched].tolist(), strict=True):
            choices[word].append((tag, emission))

        scores, back = [(OUTSIDE, 0.0)], []
        for choice in choices:
            reached, came_from = [], {}
            for tag, emission in choice:
                into, best = self._into[tag], -np.inf
                for previous, score in scores:
                    if score + into[previous] > best:
                        best, came_from[tag] = score + into[previous], previous
                reached.append((tag, best + emission))
            scores = reached
            back.append(came_from)

        path = [max(scores, key=lambda reached: reached[1])[0]]
        for came_from in reversed(back):
            path.append(came_from[path[-1]])
        return path[-2::-1]


def tagged_runs(tags: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """The first word, the word after the last, and the label of each mention."""
    for first, tag in enumerate(tags):
        if tag % 2:
            end = first + 1
            while end < len(tags) and tags[end] == tag + 1:
                end += 1
            yield first, end, tag // 2
