"""Findings as Observations and Conditions, and the diagnosis as a Condition."""

from collections.abc import Iterable, Iterator

from hsystem.core.results import Value
from hsystem.formats.fhir.facts import KINDS
from hsystem.formats.fhir.inputs import instant
from hsystem.formats.fhir.markdown import literal
from hsystem.formats.fhir.writer import ATC, ICD10, LOINC, UCUM, Json, Writer, coded, hl7, notes, referring
from hsystem.kg.concepts import Concept
from hsystem.kg.traits import Trait

_UNIT_CODES = {
    "years": "a",
    "mmHg": "mm[Hg]",
    "°C": "Cel",
    "×10⁹/L": "10*9/L",
    "µmol/L": "umol/L",
    "mOsm/kg": "mosm/kg",
    "": "1",
} | {same: same for same in ("h", "s", "/min", "%", "kg", "mm", "cm", "mL", "g/L", "mg/L", "mmol/L", "U/L", "kPa")}
# From FHIR's vital-signs profiles, which keep the two pressures as parts of one panel.
_VITAL_SIGNS = {"8867-4", "9279-1", "8310-5", "59408-5", "29463-7"}
_PANEL, _PRESSURES = "85354-9", ("sbp", "dbp")
_OXYGEN = {"59408-5": "2708-6"}  # The profile's own code, beside the one for pulse oximetry.
# R4 lets no Observation be derived from these. Its note names them.
_NOT_DERIVED_FROM = (*(kind for kind in KINDS if kind != "Observation"), "DiagnosticReport", "Patient")


def finding_resources(writer: Writer) -> Iterator[Json]:
    findings = writer.result.findings
    if writer.result.scope != "other":
        yield _diagnosis(writer)
    if findings.keys() & _PRESSURES:
        yield _blood_pressure(writer)
    for key in findings:
        if key not in _PRESSURES:
            yield (_condition if _kind(writer, key) == "Condition" else _observation)(writer, key)


def finding_references(writer: Writer, keys: Iterable[str]) -> list[Json]:
    named = dict.fromkeys("sbp" if key in _PRESSURES else key for key in keys if key in writer.result.findings)
    return [writer.reference(_kind(writer, key), key) for key in named]


def diagnosis_reference(writer: Writer) -> list[Json]:
    return [writer.reference("Condition", "diagnosis")] * (writer.result.scope != "other")


def _kind(writer: Writer, key: str) -> str:
    """The bleed itself is the diagnosis. A doubted denial would read as a doubted disease."""
    concept, finding = writer.graph.terminology.concepts[key], writer.result.findings.get(key)
    disease = concept.icd10 or "CONDITION" in concept.mentioned_as or Trait.COMPLICATION in concept.traits
    stated = finding and (finding.certain or finding.value)
    return "Condition" if concept.kind == "Flag" and disease and stated and key != "ich" else "Observation"


def _diagnosis(writer: Writer) -> Json:
    result = writer.result
    bleed = referring(writer.sources(result.findings.keys() & {"ich"}))
    return writer.resource(
        "Condition",
        "diagnosis",
        clinicalStatus=hl7("condition-clinical", "active"),
        verificationStatus=hl7("condition-ver-status", "provisional" if result.scope == "ich" else "unconfirmed"),
        category=[hl7("condition-category", "encounter-diagnosis")],
        code=coded("concept", f"scope_{result.scope}", result.diagnosis.text, ICD10, result.diagnosis.icd10),
        evidence=[{"detail": bleed + finding_references(writer, ["ich"])}],
        note=notes(result.notice),
    )


def _condition(writer: Writer, key: str) -> Json:
    concept, finding = writer.graph.terminology.concepts[key], writer.result.findings[key]
    status = "refuted" if not finding.value else "provisional" if finding.certain else "unconfirmed"
    # The graph's codes for bleeds are the non-traumatic ones, which only this scope vouches for.
    fits = writer.result.scope == "ich" or Trait.COMPLICATION not in concept.traits
    return writer.resource(
        "Condition",
        key,
        verificationStatus=hl7("condition-ver-status", status),
        code=coded("concept", key, writer.words.label(key), ICD10, concept.icd10 if fits else None),
        evidence=[{"detail": referring(writer.sources([key]))}],
        note=notes(*_remarks(writer, key)),
    )


def _observation(writer: Writer, key: str) -> Json:
    vital = writer.graph.terminology.concepts[key].loinc in _VITAL_SIGNS
    return _observed(writer, key, [key], vital, _measured(writer, key))


def _blood_pressure(writer: Writer) -> Json:
    code = {"coding": [{"system": LOINC, "code": _PANEL}], "text": writer.words.phrase("blood_pressure")}
    stated = [key for key in _PRESSURES if key in writer.result.findings]
    return _observed(
        writer, "sbp", stated, True, {"code": code, "component": [_measured(writer, k) for k in _PRESSURES]}
    )


def _observed(writer: Writer, name: str, keys: list[str], vital: bool, fields: Json) -> Json:
    sources = writer.sources(keys)
    time = max(filter(None, map(writer.time_of, sources)), key=instant, default=writer.record.written)
    return writer.resource(
        "Observation",
        name,
        status="preliminary",
        category=[hl7("observation-category", "vital-signs")] * vital,
        effectiveDateTime=time and f"{time:%Y-%m-%d}",  # A note seldom says at what hour.
        derivedFrom=referring(name for name in sources if not name.startswith(_NOT_DERIVED_FROM)),
        note=notes(*(remark for key in keys for remark in _remarks(writer, key))),
        **fields,
    )


def _measured(writer: Writer, key: str) -> Json:
    """A doubted value is only remarked on: a program would take it for a measurement."""
    concept, finding = writer.graph.terminology.concepts[key], writer.result.findings.get(key)
    code = {"code": coded("concept", key, writer.words.label(key), LOINC, concept.loinc)}
    if concept.loinc in _OXYGEN:
        code["code"]["coding"].insert(1, {"system": LOINC, "code": _OXYGEN[concept.loinc]})
    if finding is None or not finding.certain:
        return code | {"dataAbsentReason": hl7("data-absent-reason", "unknown")}
    if isinstance(finding.value, list) and len(finding.value) > 1:  # Codings in one value would be synonyms.
        return code | {"component": [code | _value(writer, concept, part) for part in finding.value]}
    return code | _value(writer, concept, finding.value)


def _value(writer: Writer, concept: Concept, value: Value) -> Json:
    if isinstance(value, bool):
        return {"valueBoolean": value}
    if isinstance(value, list):
        empty = {"valueCodeableConcept": {"text": writer.words.value(concept.key, [])}}
        return _value(writer, concept, value[0]) if value else empty
    if concept.kind == "Time":  # Often only a time of day, or a day of the stay.
        return {"valueString": value}
    if isinstance(value, str):
        concepts, key = writer.graph.terminology.concepts, writer.graph.terminology.option(concept.key, value)
        return {"valueCodeableConcept": coded("concept", key, writer.words.label(key), ATC, concepts[key].atc)}
    unit = concept.unit_symbol
    standard = {"system": UCUM, "code": _UNIT_CODES[unit]} if unit in _UNIT_CODES else {}
    return {"valueQuantity": {"value": value, "unit": unit} | standard}


def _remarks(writer: Writer, key: str) -> Iterator[str]:
    finding, words = writer.result.findings[key], writer.words
    if not finding.certain:
        yield f"{words.label(key)} {words.value(key, finding.value)} ({words.phrase('doubted')})"
    if finding.origin == "user":
        yield words.phrase("not_from_note")
    if finding.contradicted:
        yield words.contradiction(key, finding)
    for quote in finding.evidence:
        yield literal(quote.text) + (f" ({literal(name)})" if (name := writer.source(quote)) else "")
