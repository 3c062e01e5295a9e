"""Resources as the findings that they state."""

from collections.abc import Iterator

from hsystem.formats.fhir.coded.conditions import read_allergy, read_condition, read_directive, read_procedure
from hsystem.formats.fhir.coded.medications import read_medication
from hsystem.formats.fhir.coded.observations import read_observation
from hsystem.formats.fhir.coded.statements import Gap, Said
from hsystem.formats.fhir.facts import DRUG_KINDS, Fact
from hsystem.formats.fhir.illness import Illness
from hsystem.formats.fhir.terminology import CodeBook

_READERS = dict.fromkeys(DRUG_KINDS, read_medication) | {
    "Observation": read_observation,
    "AllergyIntolerance": read_allergy,
    "Condition": read_condition,
    "Procedure": read_procedure,
    "Consent": read_directive,
    "ServiceRequest": read_directive,
}


def read_fact(fact: Fact, illness: Illness, terms: CodeBook) -> Iterator[Said]:
    if fact.fault:
        yield Gap(fact.fault, fact.name)
    elif fact.kind in DRUG_KINDS or not _is_ours(fact):
        yield from _READERS[fact.kind](fact, illness, terms)


def _is_ours(fact: Fact) -> bool:
    """Our own findings, stored and sent back, would outlive the notes that they were read in."""
    codes = (fact.what, *(part.code for part in fact.fields.component))
    return any(one.system.startswith("urn:hsystem:") for code in codes for one in code.coding)
