"""Diseases, allergies, procedures and the patient's wishes."""

from collections.abc import Iterator
from datetime import timedelta

from hsystem.core.folding import fold
from hsystem.core.results import Doubt, Value
from hsystem.formats.fhir.coded.statements import Gap, Said, affirmed, stated
from hsystem.formats.fhir.facts import Fact
from hsystem.formats.fhir.illness import Illness
from hsystem.formats.fhir.inputs import CodeableConcept, instant
from hsystem.formats.fhir.terminology import CodeBook
from hsystem.kg.concepts import Concept
from hsystem.kg.traits import Trait

_VOID = {"entered-in-error", "refuted"}
_OVER = {"inactive", "remission", "resolved"}
_UNSURE = {"unconfirmed", "provisional", "differential"}
_LONGEST_EPISODE = timedelta(days=365)  # Lists of problems are seldom tidied.


def read_condition(fact: Fact, illness: Illness, terms: CodeBook) -> Iterator[Said]:
    fields, when = fact.fields, illness.when(fact)
    if fields.verification_status.codes & _VOID or when == "later":
        return
    found = terms.diseases(fact.what)
    is_over = bool(fields.clinical_status.codes & _OVER or (fields.end and instant(fields.end) < illness.began))
    # With a standard code and a name, neither of which the graph has, it is a disease that no rule needs.
    is_another = fact.what.labels and any(terms.has_code(fact.what, system) for system in ("icd10", "snomed"))
    if not (found or is_another or is_over):
        yield Gap("resource", fact.name)
    is_stale = fact.time is not None and instant(fact.time) < illness.began - _LONGEST_EPISODE
    for concept, is_sure in found:
        doubt: Doubt | None = "stated" if fields.verification_status.codes & _UNSURE else None if is_sure else "cue"
        findings, is_lesion = affirmed([concept]), "LESION" in concept.mentioned_as
        after = next((terms.afterwards[key] for key in terms.afterwards if concept.is_a(key)), None)
        if after and (is_over or when == "past"):
            findings = {after: True}
        elif concept.is_lasting or concept.key in terms.afterwards.values():
            doubt = doubt or ("outdated" if is_over or (when != "present" and is_wish(concept, terms)) else None)
        elif is_over or (is_stale and not is_lesion) or (when != "present" and "SIGN" in concept.mentioned_as):
            continue
        elif when != "present" or "DRUG" in concept.mentioned_as:  # "Long-term use" may be of a drug since stopped.
            doubt = doubt or "outdated"
        if findings:
            yield stated(fact, findings, doubt, timed=False)


def read_allergy(fact: Fact, _: Illness, terms: CodeBook) -> Iterator[Said]:
    """One that is unconfirmed or inactive still bars its drug."""
    fields, words = fact.fields, [fold(label).strip(" .") for label in fact.what.labels]
    if fields.verification_status.codes & _VOID or "resolved" in fields.clinical_status.codes:
        return
    drugs = [drug.key for drug in terms.drugs(fact.what) if drug.key != "soy_or_egg"]
    if drugs == ["any_medicine"] or any(map(terms.words["no_allergy"].match, words)):
        return
    findings: dict[str, Value] = {"allergies": drugs} if drugs else {}
    if any(map(terms.words["soy_or_egg"].search, words)):
        findings["soy_or_egg_allergy"] = True
    if findings:
        yield stated(fact, findings, timed=False)
    elif not fields.category or not {code for one in fields.category for code in one.codes} <= {"food", "environment"}:
        yield Gap("resource", fact.name)


def read_procedure(fact: Fact, illness: Illness, terms: CodeBook) -> Iterator[Said]:
    """What was done in this illness; and what an earlier one left, such as a stent or a valve."""
    when = illness.when(fact)
    if fact.fields.status not in ("completed", "in-progress", "unknown") or when == "later":
        return
    if lasting := affirmed(c for c, is_sure in terms.diseases(fact.what) if is_sure and c.is_lasting):
        yield stated(fact, lasting, timed=False)
    if when not in ("present", "unplaced"):
        return
    # A haematoma may be evacuated from any organ.
    is_cranial = any(terms.words["of_the_head"].search(fold(label)) for label in fact.what.labels)
    done = [one for one in terms.procedures(fact.what) if is_cranial or Trait.RELIEVES_PRESSURE not in one.traits]
    if done and when == "present" and fact.fields.status != "unknown":
        yield stated(fact, {"given": [one.key for one in done]} | affirmed(done), timed=True)
    elif done or not lasting:
        yield Gap("time" if done and not fact.time else "resource", fact.name)


def read_directive(fact: Fact, illness: Illness, terms: CodeBook) -> Iterator[Said]:
    """A Consent stands until it ends. An order binds for its own stay."""
    fields = fact.fields
    if fields.status != "active" or fields.intent == "proposal" or (fields.end and instant(fields.end) < illness.began):
        return
    # The category only says that it is about resuscitation, where a provision says which way.
    wishes = next(filter(None, (wishes_in(one, terms) for one in (*fields.provided, fact.what))), {})
    is_order = fact.kind == "ServiceRequest"
    if not wishes and (fields.provision == "deny" or fields.do_not_perform):
        refused = [
            one for what in (*fields.provided, fields.code) for one in terms.procedures(what) + terms.drugs(what)
        ]
        wishes = {wish: True for one in refused for wish in one.refused_as}
    elif fields.do_not_perform:
        wishes = {}
    if wishes:
        yield stated(fact, wishes, "outdated" if is_order and illness.when(fact) != "present" else None, timed=False)
    elif "adr" in fields.scope.codes or fact.what.codes & {"acd", "hcd", "polst"}:
        yield Gap("resource", fact.name)


def wishes_in(what: CodeableConcept, terms: CodeBook) -> dict[str, Value]:
    return affirmed(concept for concept, is_sure in terms.diseases(what) if is_sure and is_wish(concept, terms))


def is_wish(concept: Concept, terms: CodeBook) -> bool:
    keys = [*concept.lineage, *(key for key, _ in concept.implies)]
    return any(Trait.REVOCABLE in terms.graph.terminology.concepts[key].traits for key in keys)
