"""Link a mention that matches no label to the concept that it most resembles."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from hsystem.core.folding import fold
from hsystem.kg.concepts import Concept
from hsystem.kg.vectors import Vectors, units

# Never sides, tests or reflexes: there a near neighbour is the opposite, or another test.
LINKED_LABELS = frozenset({"CONDITION", "DRUG", "LESION", "PROCEDURE", "SIGN", "SITE"})
_LEAST_COSINE, _MARGIN, _FEWEST_UNITS = 0.8, 0.1, 3


class Similarity:
    def __init__(self, concepts: Collection[Concept], vectors: Vectors) -> None:
        self._concepts, self._vectors = concepts, vectors
        self._names: dict[str, tuple[list[Concept], NDArray[np.float32]]] = {}

    def link(self, label: str, folded: str) -> Concept | None:
        """Only within the mention's type, and only with a clear lead over every unrelated concept."""
        if label not in LINKED_LABELS or len(units(folded)) < _FEWEST_UNITS:
            return None
        owners, directions = self._names_of(label)
        cosines = directions @ self._vectors.directions([folded])[0]
        best, top = owners[int(cosines.argmax())], float(cosines.max())
        if top < _LEAST_COSINE:
            return None
        rivals = (owners[at] for at in np.flatnonzero(cosines > top - _MARGIN))
        return best if all(rival.is_a(best.key) or best.is_a(rival.key) for rival in rivals) else None

    def _names_of(self, label: str) -> tuple[list[Concept], NDArray[np.float32]]:
        if label not in self._names:
            named = [(c, fold(name)) for c in self._concepts if label in c.mentioned_as for name in c.names]
            self._names[label] = [c for c, _ in named], self._vectors.directions([name for _, name in named])
        return self._names[label]
