"""Link a mention that matches no label to the concept that it most resembles."""

from collections.abc import Collection
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property
from itertools import chain

from hsystem.core.folding import fold
from hsystem.kg.concepts import Concept
from hsystem.kg.linking import answers_to
from hsystem.kg.paraphrase import Paraphrases, word_lists
from hsystem.kg.spelling import Speller, words_in
from hsystem.kg.vectors import Vectors, units

# Never sides, tests or reflexes: there a near neighbour is the opposite, or another test.
LINKED_LABELS = frozenset({"CONDITION", "DRUG", "LESION", "PROCEDURE", "SIGN", "SITE"})
_LEAST_COSINE, _LEAST_SCORE, _MARGIN = 0.75, 0.84, 0.05
_FEWEST_UNITS, _LONGEST = 4, 60
_NEVER_GUESSED = ("decoy", "neverGuessed")  # These can only keep words from being taken for something else.
_LIKE_A_BLOOD_THINNER = 0.75  # One slip in a name of four characters, or two in one of eight letters.


class Similarity:
    """Tries other wordings, then other spellings, then Word2vec. The first to find any concept decides."""

    def __init__(self, concepts: Collection[Concept], vectors: Vectors) -> None:
        self._concepts, self._vectors = concepts, vectors
        self._names: dict[str, dict[str, list[Concept]]] = {}
        self._wordings: dict[str, tuple[Paraphrases, Speller]] = {}

    def link(self, label: str, folded: str) -> Concept | None:
        """Only within the mention's type, and only if every concept that fits as well is of the same line."""
        if label not in LINKED_LABELS or len(folded) > _LONGEST:
            return None
        paraphrases, speller = self._wordings_of(label)
        found = paraphrases.named(folded)
        found = found or {concept for reading in speller.respellings(folded) for concept in paraphrases.named(reading)}
        best = _broadest(found) if found else self._nearest(label, folded, speller)
        if best and best.traits.isdisjoint(_NEVER_GUESSED):
            return best
        return self._misspelt_antithrombotic(folded) if label == "DRUG" else None

    def _nearest(self, label: str, folded: str, speller: Speller) -> Concept | None:
        """Spelling proposes, and Word2vec chooses. Alone, the cosine takes any drug for another that is used alike."""
        named = self._names_of(label)
        names = [(one, name) for name in speller.mistyped_as(folded) for one in named.get(name, ())]
        if not names or len(units(folded)) < _FEWEST_UNITS:
            return None
        directions = self._vectors.directions([folded, *(name for _, name in names)])
        scored = [
            ((float(cosine) + SequenceMatcher(None, folded, name).ratio()) / 2, concept)
            for (concept, name), cosine in zip(names, directions[1:] @ directions[0], strict=True)
            if cosine >= _LEAST_COSINE
        ]
        top, best = max(scored, key=lambda entry: entry[0], default=(0, None))
        if best is None or top < _LEAST_SCORE:
            return None
        rivals = (concept for score, concept in scored if score > top - _MARGIN)
        return best if all(rival.is_a(best.key) or best.is_a(rival.key) for rival in rivals) else None

    def _misspelt_antithrombotic(self, folded: str) -> Concept | None:
        """Spelling alone decides, since a wrong link costs only a question, and a missed one the reversal."""
        if len(folded) <= 3 or folded in word_lists().not_misspelt:
            return None
        # Aligning is slow, so names that lack too many of its letters are passed over first.
        letters, length = set(folded), len(folded)
        near = [
            name
            for name in self._antithrombotics
            if 2 * (length - len(letters.difference(name))) >= _LIKE_A_BLOOD_THINNER * (length + len(name))
        ]
        alike = get_close_matches(folded, near, 1, _LIKE_A_BLOOD_THINNER)
        return self._antithrombotics[alike[0]] if alike else None

    @cached_property
    def _antithrombotics(self) -> dict[str, Concept]:
        return {fold(name): one for one in self._concepts if one.is_a("antithrombotic") for name in one.names}

    @cached_property
    def _known_words(self) -> set[str]:
        labels = (label.lower() for concept in self._concepts for label in concept.names + concept.stems)
        idle, not_misspelt, groups = word_lists()
        return words_in(chain(labels, idle, *groups)) | set(not_misspelt)

    def _wordings_of(self, label: str) -> tuple[Paraphrases, Speller]:
        if label not in self._wordings:
            concepts = [concept for concept in self._concepts if answers_to(concept, label)]
            labels = [fold(name) for one in concepts if label in one.mentioned_as for name in one.names + one.stems]
            self._wordings[label] = Paraphrases(concepts), Speller(labels, self._known_words)
        return self._wordings[label]

    def _names_of(self, label: str) -> dict[str, list[Concept]]:
        if label not in self._names:
            names: dict[str, list[Concept]] = {}
            for concept in (concept for concept in self._concepts if label in concept.mentioned_as):
                for name in map(fold, concept.names):
                    names.setdefault(name, []).append(concept)
            self._names[label] = names
        return self._names[label]


def _broadest(concepts: set[Concept]) -> Concept | None:
    """The one that all the others are kinds of."""
    return next((one for one in concepts if all(other.is_a(one.key) for other in concepts)), None)
