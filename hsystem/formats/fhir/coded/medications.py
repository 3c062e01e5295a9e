"""Drugs: in use when the illness began, lately stopped, only ordered, or given since."""

from collections.abc import Iterator
from datetime import timedelta

from hsystem.core.folding import fold
from hsystem.core.results import Doubt
from hsystem.formats.fhir.coded.statements import Gap, Said, affirmed, stated
from hsystem.formats.fhir.facts import Fact
from hsystem.formats.fhir.illness import Illness
from hsystem.formats.fhir.inputs import instant
from hsystem.formats.fhir.terminology import CodeBook
from hsystem.kg.concepts import Concept
from hsystem.kg.traits import Trait

_VOID = ("cancelled", "draft", "not-taken", "not-done", "intended")
_ENDED = ("stopped", "completed", "on-hold")
_LINGERS = timedelta(days=7)  # After the last dose of an antithrombotic.
_LONGEST_COURSE = timedelta(days=365)  # Of one that is completed, and does not say when.


def read_medication(fact: Fact, illness: Illness, terms: CodeBook) -> Iterator[Said]:
    fields, when = fact.fields, illness.when(fact)
    if fields.status in _VOID or fields.do_not_perform or fields.intent in ("proposal", "option") or when == "later":
        return
    directions = [*(f"{one.text} {one.route}" for one in fields.dosage), *map(str, fields.reason_code)]
    words = fold(" ".join([*fact.what.labels, *directions]))
    if _is_long_over(fact, illness) or terms.words["flush"].search(words):
        return
    drugs, is_dose = terms.drugs(fact.what), fact.kind == "MedicationAdministration"
    flags = [drug for drug in drugs if drug.kind == "Flag"]
    # An ATC code outside the antithrombotics is none of the drugs whose use changes the plan.
    is_known = drugs or (not is_dose and terms.has_code(fact.what, "atc"))
    if not is_known or (not flags and any(drug.key == "antithrombotic" for drug in drugs)):
        yield Gap("resource", fact.name)
    # The rest of a mixture, such as dextrose, only carries the drug.
    if is_dose and drugs and drugs[0].key not in ("other_drug", "antithrombotic") and when in ("present", "unplaced"):
        doubt: Doubt | None = None if when == "present" and fields.status != "unknown" else "unconfirmed"
        yield stated(fact, {"given": [drugs[0].key]}, doubt, timed=True)
    if any(map(_is_heparin, flags)) and terms.words["prophylactic"].search(words):
        yield stated(fact, {"prophylactic_heparin": True}, timed=False)
    elif flags:
        yield stated(fact, affirmed(flags), _doubt(fact, flags, illness), timed=False)


def _is_heparin(drug: Concept) -> bool:
    return drug.is_a("heparin") or drug.is_a("lmwh")


def _is_long_over(fact: Fact, illness: Illness) -> bool:
    fields = fact.fields
    if fact.kind == "MedicationAdministration":
        ended = fields.end or (None if fields.status == "in-progress" else fact.time)
    elif fields.status in _ENDED:
        ended = fields.end or fields.updated
        if not ended and fact.time and fields.status == "completed":
            return instant(fact.time) < illness.began - _LONGEST_COURSE
    else:
        return False
    return ended is not None and instant(ended) < illness.began - _LINGERS


def _doubt(fact: Fact, drugs: list[Concept], illness: Illness) -> Doubt | None:
    fields, is_new = fact.fields, fact.time is not None and illness.when(fact) == "present"
    if fields.status == "unknown":
        return "unconfirmed"
    if fact.kind == "MedicationAdministration":
        # Heparin given since the bleed may be prophylaxis, and a thrombolytic may be for the drain.
        may_follow = any(Trait.GIVEN_AFTER_BLEEDS in drug.traits or _is_heparin(drug) for drug in drugs)
        return "ambiguous" if may_follow or illness.when(fact) != "present" else None
    if fact.kind == "MedicationRequest" and is_new:  # An order is not yet a dose.
        return "unconfirmed"
    if fields.end and instant(fields.end) >= illness.began:  # Stopped for this illness, and so in use when it began.
        return None
    return "ambiguous" if fields.status in _ENDED else "outdated" if fields.end else None
