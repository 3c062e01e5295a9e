"""What to ask the doctor, most useful first."""

from collections.abc import Sequence

from hsystem.core.results import Evidence, PlanItem, Question
from hsystem.kg.traits import Trait
from hsystem.reasoning.case import Case
from hsystem.reasoning.wording import Wording


def questions(case: Case, unsettled: Sequence[PlanItem], wording: Wording) -> list[Question]:
    """`unsettled` are the items whose status, or an agent's, an answer could change."""
    found, impossible, asked = case.findings.found, case.findings.impossible, case.graph.rules.unknowns.asked
    measured = case.graph.terminology.having(Trait.ASKED_IF_ESTIMATED)
    settles: dict[str, list[PlanItem]] = {key: [] for key in impossible}
    if case.scope == "suspected" and "head_imaging" in found:
        settles["ich"] = []
    settles |= {
        key: [] for key in case.narrowed if key in case.open and case.graph.terminology.concepts[key] in measured
    }
    for item in unsettled:
        for key in item.missing:
            settles.setdefault(key, []).append(item)

    def usefulness(key: str) -> tuple[bool, int, int, int]:
        """By the urgent decisions that wait on the answer alone, then by all that it bears on."""
        blocked = [item for item in settles[key] if item.urgent and item.status == "needs_information"]
        alone = sum(item.missing == [key] for item in blocked)
        return (
            key not in impossible,
            -(alone + len(blocked)),
            -len(settles[key]),
            list(asked).index(key) if key in asked else -1,
        )

    return [
        Question(
            finding=key,
            text=_text(key, case, wording),
            settles=[item.measure for item in settles[key]],
            evidence=impossible.get(key) or (found[key].evidence if key in found else _unrecognised(key, case)),
        )
        for key in sorted(settles, key=usefulness)
    ]


def _text(key: str, case: Case, wording: Wording) -> str:
    concept, label = case.graph.terminology.concepts[key], wording.label(key)
    if key in case.findings.impossible:
        allowed = wording.amount(key, f"{concept.least:g}-{concept.most:g}")
        return wording.phrase("impossible", finding=label, allowed=allowed)
    found = case.findings.found.get(key)
    if found and (readings := [one.value for one in found.others if one.evidence == found.evidence]):
        either = wording.listed([wording.value(key, value) for value in (found.value, *readings)], "or")
        return wording.phrase("no_unit", finding=label, either=either)
    if found and found.conflicts_with:
        others = wording.listed([_stated(other, case, wording) for other in found.conflicts_with])
        return wording.phrase("conflict", finding=_stated(key, case, wording), others=others)
    if key in case.graph.rules.unknowns.asked and case.graph.rules.unknowns.asked[key].question:
        question = case.graph.rules.unknowns.asked[key].question[wording.language]
        return wording.phrase("unrecognised", question=question) if not found and _unrecognised(key, case) else question
    return wording.phrase("confirm" if found or concept.kind != "Quantity" else "what_is", finding=label)


def _stated(key: str, case: Case, wording: Wording) -> str:
    value = case.findings.found[key].value
    if isinstance(value, bool | str):
        return wording.label(key) if value is True else wording.value(key, value)
    return wording.listed([wording.label(key), wording.value(key, value)], "space")


def _unrecognised(key: str, case: Case) -> list[Evidence]:
    """A drug that the graph does not know may be the one that is asked about."""
    return list(case.findings.unrecognised) if case.graph.terminology.concepts[key].is_a("antithrombotic") else []
