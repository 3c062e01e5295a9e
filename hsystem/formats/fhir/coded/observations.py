"""Results and vital signs, in the graph's units."""

import re
from collections.abc import Iterator

from hsystem.core.folding import fold
from hsystem.core.results import Doubt, Value
from hsystem.findings.observations import tidy
from hsystem.formats.fhir.coded.conditions import wishes_in
from hsystem.formats.fhir.coded.statements import Gap, Said, stated
from hsystem.formats.fhir.facts import Fact, Measured
from hsystem.formats.fhir.illness import Illness
from hsystem.formats.fhir.terminology import CodeBook
from hsystem.kg.concepts import Concept
from hsystem.kg.traits import Trait

_NUMBER = r"([0-9]{1,9}(?:\.[0-9]{1,9})?)"
_WRITTEN = re.compile(rf"[<>≤≥]?=? ?{_NUMBER}(?: ?/ ?{_NUMBER})?(?![0-9.,]) ?(.{{0,40}})")


def read_observation(fact: Fact, illness: Illness, terms: CodeBook) -> Iterator[Said]:
    fields, when = fact.fields, illness.when(fact)
    if fields.status in ("cancelled", "registered") or fields.focus:  # A focus is someone else, such as a fetus.
        return
    if wishes := wishes_in(fields.value_codeable_concept, terms) or _wishes_as_text(fact, terms):
        yield stated(fact, wishes, None if when == "present" else "outdated", timed=when == "present")
    if when in ("past", "later"):
        return
    doubt: Doubt | None = None if when == "present" else "outdated"
    values: dict[str, Value] = {}
    for part in (part for part in (fields, *fields.component) if part.value):
        concept, is_unclear = terms.result(part.code, [one.display for one in fields.specimen])
        if not str(part.code) or (concept is None and not part.code.labels and not terms.has_code(part.code, "loinc")):
            yield Gap("resource", fact.name)
        elif concept is None or (when == "recent" and _is_bedside(concept)):
            continue
        elif is_unclear:
            yield Gap("resource", fact.name)
        elif read := _values(part, concept, terms):
            values |= read
        elif concept.key not in terms.graph.terminology.concepts["gcs"].parts or "gcs" not in values:
            yield Gap("unit", fact.name)
    systolic, diastolic = values.get("sbp"), values.get("dbp")
    if isinstance(systolic, int | float) and isinstance(diastolic, int | float) and systolic <= diastolic:
        yield Gap("unit", fact.name)
    elif values:
        yield stated(fact, values, doubt, timed=True)


def _wishes_as_text(fact: Fact, terms: CodeBook) -> dict[str, Value]:
    """A code status, as a text or a tick."""
    if fact.fields.value_boolean:
        return wishes_in(fact.what, terms)
    return wishes_in(fact.what.model_copy(update={"coding": [], "text": fact.fields.value_string[:200]}), terms)


def _is_bedside(concept: Concept) -> bool:
    return not concept.traits.isdisjoint((Trait.FLEETING, Trait.VITAL_SIGN, Trait.MASKED_BY_SEDATION))


def _values(part: Measured, concept: Concept, terms: CodeBook) -> dict[str, Value]:
    """Empty if the value is no number, has a foreign unit, or cannot be. Over 10 counts as 10."""
    quantity, concepts = part.value_quantity, terms.graph.terminology.concepts
    if quantity.value is not None:
        numbers, units = {concept: quantity.value}, list(filter(None, [quantity.code, quantity.unit])) or [""]
    elif (written := _WRITTEN.fullmatch(fold(part.value))) and (not written[2] or concept.key == "sbp"):
        numbers = {concept: float(written[1])} | ({concepts["dbp"]: float(written[2])} if written[2] else {})
        units = [written[3]]
    else:
        return {}
    values: dict[str, Value] = {}
    for one, number in numbers.items():
        if (scale := next(filter(None, (terms.scale(one, unit, number) for unit in units)), None)) is None:
            return {}
        value = round(number * scale.factor + scale.offset, 4)
        kept = concepts[one.recorded_as]
        if not kept.allows(value) or (Trait.WHOLE in kept.traits and not float(value).is_integer()):
            return {}
        values[kept.key] = tidy(value)
    return values
