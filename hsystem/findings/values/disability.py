"""The modified Rankin Scale: before the illness, now, or at outcome. The tagger was not taught it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hsystem.core.spans import Span
from hsystem.findings.observations import Observation
from hsystem.findings.values.phrases import CLAUSE_END, any_of
from hsystem.kg.graph import KnowledgeGraph
from hsystem.notes.note import Note

_KEYS = {"mrs_premorbid": "mrs_premorbid", "mrs_outcome": "mrs_outcome", "mrs_now": "mrs"}
_REACH, _LEAD_IN = 80, 32  # Characters around a score, and in a clause that only says when it was.
_SCORE = r"(?P<score>[0-6])(?P<range> ?[-~] ?[0-6])?(?![0-9%:]|[.,][0-9])"


class _Patterns(NamedTuple):
    first: re.Pattern[str]
    further: re.Pattern[str]  # "4 at discharge and 2 at 90 days."
    times: re.Pattern[str]
    keys: dict[str, str]


@lru_cache(maxsize=8)
def _patterns(graph: KnowledgeGraph) -> _Patterns:
    concepts = graph.terminology.concepts
    keys = {word.lower(): key for name, key in _KEYS.items() for word in concepts[name].stems}
    name, times = any_of(concepts["mrs"].names).pattern, any_of(tuple(keys))
    link, since, also = (any_of(concepts[f"mrs_{key}"].stems).pattern for key in ("link", "from", "and"))
    between = rf"(?:[ :=()]|{name}|(?:[0-9]{{1,2}} ?)?(?:{times.pattern})|{link}|(?:{since}) ?[0-6]分?){{0,16}}+"
    further = rf"[^,;。.\n]{{0,24}}?(?:,? (?:{also})|,) {_SCORE}(?= (?:{link}))"
    return _Patterns(re.compile(rf"(?:{name}){between}{_SCORE}"), re.compile(further), times, keys)


def outside_rankin(spans: Sequence[Span], note: Note, graph: KnowledgeGraph) -> list[Span]:
    """The tagger may take its score for a GCS, and its name for "Mrs"."""
    held = {at for found in _patterns(graph).first.finditer(note.folded) for at in range(*found.span())}
    return [
        span
        for span in spans
        if (span.start not in held or span.label == "TIME")
        and not (span.label == "SEX" and note.quote(span.start, span.end).text == "mRS")
    ]


def read_disability(note: Note, graph: KnowledgeGraph, in_hindsight: bool) -> Iterator[Observation]:
    """A range is in doubt, and so is a score with no time in an account of a whole stay."""
    text, patterns = note.folded, _patterns(graph)
    for first in patterns.first.finditer(text):
        *earlier, before = CLAUSE_END.split(text[max(first.start() - _REACH, 0) : first.start()])
        if any_of(graph.terminology.concepts["mrs_supposed"].stems).search(before):
            continue
        is_led_in = earlier and len(earlier[-1]) <= _LEAD_IN and text[first.start() - len(before) - 1] == ","
        leading = [before + first[0], earlier[-1] if is_led_in else ""]
        found: re.Match[str] | None = first
        while found:
            further = patterns.further.match(text, found.end())
            after = CLAUSE_END.split(text[found.end() : further.start("score") if further else found.end() + _REACH])[0]
            times = [*patterns.times.findall(leading[0])[::-1], *patterns.times.findall(after)]
            times += patterns.times.findall(leading[1])[::-1]
            key, score = patterns.keys[times[0]] if times else "mrs", int(found["score"])
            is_unclear = found["range"] or (in_hindsight and not times)
            if (found is first or times) and graph.terminology.concepts[key].allows(score):
                start = first.start() if found is first else found.start("score")
                yield Observation(key, score, ((start, found.end()),), "ambiguous" if is_unclear else None)
            found, leading = further, ["", ""]
