"""What a condition's outcome rests on."""

from hsystem.kg.conditions import Condition, Grounds, Is, Junction, Knowledge, Not, Reduced, remember


def grounds_of(condition: Condition, known: Knowledge) -> Grounds:
    if isinstance(condition, Junction):
        if condition.memo is None or known.signature is None:
            return _of_junction(condition, known)
        table, bits = condition.memo.grounds, known.signature & condition.memo.mask
        return table.get(bits) or remember(table, bits, _of_junction(condition, known))
    if isinstance(condition, Not):
        return grounds_of(condition.part, known)
    # That PCC was not given is not shown by quoting the drugs that were.
    is_unmet_choice = isinstance(condition, Is) and isinstance(condition.value, str) and not condition.reduce(known)
    return Grounds(() if is_unmet_choice else (condition.key,), ())


def _of_junction(junction: Junction, known: Knowledge) -> Grounds:
    """Only the parts that agree with how it came out count."""
    outcome, findings = junction.reduce(known), dict[str, None]()
    conventions = {own["en"]: own} if outcome is not False and (own := junction.convention) else {}
    for part in junction.parts:
        if _agrees(part.reduce(known), outcome):
            keys, texts = grounds_of(part, known)
            for key in keys:
                findings[key] = None
            for text in texts:
                conventions[text["en"]] = text
            if outcome is False and not junction.any:  # One part that fails is enough to fail them all.
                break
    return Grounds(tuple(findings), tuple(conventions.values()))


def _agrees(part: Reduced, whole: Reduced) -> bool:
    return part is whole if isinstance(whole, bool) else part is not False
