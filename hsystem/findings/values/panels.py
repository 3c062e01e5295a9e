"""Laboratory panels: which value belongs to which test."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from hsystem.findings.language import LISTS, MEASUREMENTS
from hsystem.findings.mentions.mention import LONGEST_MENTION, Mention
from hsystem.findings.mentions.recency import is_next_step
from hsystem.findings.observations import Observation
from hsystem.findings.values.numbers import NUMBER
from hsystem.findings.values.quantities import Quantities
from hsystem.kg.concepts import Concept
from hsystem.kg.lexicon import tokenise
from hsystem.kg.traits import Trait

_CODE = re.compile(r"[a-z][0-9]|[0-9]+[a-df-wyz][0-9]")  # The A1c of haemoglobin, the 3N0 of pT3N0.
_SLASHED = re.compile(rf"{NUMBER}(?: ?/ ?{NUMBER})+")
_DIVIDEND = re.compile(r"(?<![/a-z])[a-z\u3400-\u9fff]{2,}/\Z")
_FARTHEST, _NEXT_LINE, _NEIGHBOUR = 50, 4, 16


def read_tests(mentions: Sequence[Mention], quantities: Quantities) -> Iterator[Observation]:
    """A result that could be in either of two units is in the one that the test had before: "glucose 312, now 38"."""
    last_unit: dict[str, str] = {}
    for test, result, concept in _results(mentions, quantities):
        if amount := quantities.amount(result):
            number, units = amount
            possible = [scale.unit for scale in quantities.scales(concept, number, units)]
            if len(possible) == 1:
                last_unit[concept.key] = possible[0]
            elif last_unit.get(concept.key) in possible:
                units = [last_unit[concept.key]]
            yield from quantities.observe(result, concept, number, units, test)


def _results(mentions: Sequence[Mention], quantities: Quantities) -> Iterator[tuple[Mention, Mention, Concept]]:
    named = {mention.start: mention for mention in mentions if mention.label == "TEST"}
    runs = [list(run) for _, run in groupby(_entries(mentions, quantities), key=lambda mention: mention.label)]
    for tests, results in pairwise(runs):
        for test, result in _pairs(tests, results, named, quantities.note.folded) if tests[0].label == "TEST" else ():
            if (
                result.is_affirmed
                and not _CODE.match(result.words)
                and (concept := _measured(test, result, quantities))
                and not _is_of_spinal_fluid(test, concept)
            ):
                yield test, result, concept


def _is_of_spinal_fluid(test: Mention, concept: Concept) -> bool:
    return (
        Trait.IN_SPINAL_FLUID in concept.traits
        and "spinal_fluid" in test.cue_names
        and not MEASUREMENTS.of_blood.search(test.words)
    )


def _entries(mentions: Sequence[Mention], quantities: Quantities) -> list[Mention]:
    """Each name and each value once, however the tagger cut them."""
    entries: list[Mention] = []
    for mention in mentions:
        last = entries[-1] if entries else None
        if mention.label not in ("TEST", "RESULT") or (last and mention.end <= last.end):
            continue
        if last and last.label == mention.label == "TEST":
            if not mention.concepts and quantities.graph.language.only_links(mention.words):
                continue  # Bilirubin, total
            is_bracketed = quantities.note.folded[last.end : mention.start].strip() == "("
            if mention.concepts and mention.concepts == last.concepts:  # Alanine aminotransferase (ALT)
                if is_bracketed and "/" not in mention.words:
                    entries[-1] = mention._replace(start=last.start)
                    continue
                entries.pop()
        entries += (part for part in _unslashed(mention, quantities) if not last or part.start >= last.end)
    return entries


def _unslashed(mention: Mention, quantities: Quantities) -> list[Mention]:
    """The tagger may take "BUN/Cr" for one name, and "30/1.2" for one value or only the 30 of it."""
    folded = quantities.note.folded
    if mention.label == "RESULT" and (values := _SLASHED.match(folded, mention.start, mention.start + LONGEST_MENTION)):
        mention = mention._replace(words=folded[mention.start : max(mention.end, values.end())])
    elif mention.label == "RESULT" or "/" not in mention.words:
        return [mention]
    pattern = "[^/]+" if mention.label == "TEST" else rf"{NUMBER}(?= ?/ ?[0-9])|{NUMBER}.*"
    return [
        mention._replace(
            start=mention.start + part.start(),
            end=mention.start + part.end(),
            words=part[0],
            concepts=quantities.graph.language.linker.link(mention.label, part[0]),
        )
        for part in re.finditer(pattern, mention.words)
    ]


def _pairs(
    tests: list[Mention], results: list[Mention], named: Mapping[int, Mention], folded: str
) -> Iterator[tuple[Mention, Mention]]:
    """A list of n names and then n results pairs off in order. Any other result goes with the name that it links to."""
    last, first = tests[-1], results[0]
    # What stands in brackets after a result is its normal range, an earlier value, or the same in another unit.
    bracketed = {b.start for a, b in pairwise(results) if "(" in folded[a.end - 1 : b.start + 1]}
    listed = [one for one in results if one.sentence == first.sentence and one.start not in bracketed]
    names = [test for test in tests if test.sentence == last.sentence][-len(listed) :]
    if 1 < len(listed) == len(names) and all(
        LISTS.between_tests.fullmatch(folded, a.end, b.start) for a, b in pairwise(names)
    ):
        yield from zip(names, listed, strict=True)
        return
    before = last
    for result in results:
        gap = result.start - before.end
        if gap > _FARTHEST or (gap > _NEXT_LINE and result.sentence != before.sentence and not result.target("time")):
            return
        linked = named.get(result.target("name") or -1)
        test = linked if linked and linked.concepts and linked.end < tests[0].start else last
        # A second value counts only if something tells it from the first: otherwise its own name was missed.
        is_another_time = (result.attributes, result.recency) != (first.attributes, first.recency) or result.target(
            "time"
        ) != first.target("time")
        is_another_time |= is_next_step(result, before, folded)
        if (result is first or is_another_time or test is not last) and not _is_ratio(test, folded):
            yield test, result if test is not last else _in_the_unit_of(first, result)
        before = result


def _in_the_unit_of(first: Mention, repeat: Mention) -> Mention:
    """ "38 mg/dL, and then 36"."""
    unit = first.words.lstrip("0123456789.")
    return repeat._replace(words=repeat.words + unit) if re.fullmatch(NUMBER, repeat.words) else repeat


def _is_ratio(test: Mention, folded: str) -> bool:
    """One value after "AST/ALT" is neither's. After "PT/INR" it is the INR, which has no unit."""
    divides = _DIVIDEND.search(folded, max(test.start - _NEIGHBOUR, 0), test.start)
    return bool(divides) and any(concept.scales for concept in test.concepts)


def _measured(test: Mention, result: Mention, quantities: Quantities) -> Concept | None:
    graph, folded, concepts = quantities.graph, quantities.note.folded, test.concepts
    if not concepts and test.words.count("(") > test.words.count(")") and folded[test.end : test.end + 1] != ")":
        concepts = graph.language.linker.link("TEST", test.words.rpartition("(")[2])  # 肌酐升高(Cr 243)
    if len(concepts) != 1 or concepts[0].kind != "Quantity" or Trait.CLASSED in concepts[0].traits:
        return None
    # The tagger may leave out the word that makes it another test: 直接|胆红素, creatinine| clearance.
    before = folded[max(test.start - _NEIGHBOUR, 0) : test.start]
    before = before.rstrip(" -") if before[-2:].isascii() else before  # Between Chinese words a space is a comma.
    after = folded[test.end : min(test.end + _NEIGHBOUR, result.end)].lstrip(" -,(")
    if any(match.end == len(before) for match in graph.language.other_tests.find(tokenise(before))):
        return None
    return None if any(match.start == 0 for match in graph.language.other_tests.find(tokenise(after))) else concepts[0]
