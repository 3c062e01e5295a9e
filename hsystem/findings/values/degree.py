"""Words of degree beside a mention, where the note gives no figure: "massive", 少量, "marked"."""

from collections.abc import Iterator, Sequence

from hsystem.findings.mentions.mention import Mention
from hsystem.findings.observations import Observation, observe
from hsystem.findings.values.quantities import Quantities
from hsystem.kg.lexicon import tokenise

_REACH = 20  # Characters.
_WORDS_BETWEEN = 1


def degree_of(mention: Mention, details: Sequence[Mention], key: str, quantities: Quantities) -> Iterator[Observation]:
    """The word must stand in the mention, or just before it or one of its details in the same clause."""
    note, concept = quantities.note, quantities.graph.terminology.concepts[key]
    phrase = [one for one in (mention, *details) if one.clause == mention.clause and one.start <= mention.start]
    origin = max(min(one.start for one in phrase) - _REACH, 0)
    tokens = tokenise(note.folded[origin : mention.end])
    for start, end, (degree, *_) in quantities.graph.language.degrees[key].find(tokens):
        following = min((one.start for one in phrase if one.end > origin + start), default=mention.start)
        between = sum(end <= first < following - origin for _, first, _ in tokens)
        if note.clause_at(origin + start) == mention.clause and between <= _WORDS_BETWEEN + (
            not mention.words.isascii()
        ):
            found = observe(mention, key, degree.value if concept.options else True)
            yield found._replace(places=((min(origin + start, mention.start), mention.end),))
