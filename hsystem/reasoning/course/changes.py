"""The advice that differs between two results, and why."""

from collections.abc import Iterator

from hsystem.core.results import ADVISED, Change, Finding, PlanItem, Result
from hsystem.kg.traits import Trait
from hsystem.reasoning.wording import Wording

_MOST_NAMED = 3


def changes(before: Result, now: Result, words: Wording) -> list[Change]:
    """Urgent and major decisions first. What was not advised, and still is not, has not changed."""
    earlier, later = ({item.measure: item for item in result.plan} for result in (before, now))
    major = {measure.key for measure in words.graph.rules.measures if measure.major}
    ranked = []
    for measure, item in (later | earlier).items():
        old, new = earlier.get(measure), later.get(measure)
        was, status = (one.status if one else None for one in (old, new))
        is_barred = status == "avoid" and bool(new and new.urgent)
        if was != status and (was in ADVISED or status in ADVISED or is_barred):
            keys = _narrowest(list(dict.fromkeys(_changed(old, new, before, now))), now, words)
            text = _text(item.label, old, new, words)
            if why := _why(keys, old, new, before, now, words):
                text = words.phrase("in_brackets", what=text, aside=why)
            is_urgent = any(one and one.urgent for one in (old, new))
            change = Change(measure=measure, before=was, now=status, findings=keys, text=text)
            ranked.append(((not is_urgent, measure not in major, status not in ADVISED), change))
    return [change for _, change in sorted(ranked, key=lambda pair: pair[0])]


def _grounds(*items: PlanItem | None) -> Iterator[str]:
    for item in filter(None, items):
        yield from (key for reason in item.reasons for key in reason.findings)
        yield from (key for agent in item.agents for reason in agent.reasons for key in reason.findings)
        yield from item.missing


def _changed(old: PlanItem | None, new: PlanItem | None, before: Result, now: Result) -> Iterator[str]:
    def state(finding: Finding | None) -> object:
        return finding and (finding.value, finding.certain)

    return (key for key in _grounds(new, old) if state(before.findings.get(key)) != state(now.findings.get(key)))


def _narrowest(keys: list[str], now: Result, words: Wording) -> list[str]:
    """Warfarin says that there is an anticoagulant."""
    present = [key for key in keys if key in now.findings and now.findings[key].value is True]
    broader = {ancestor for key in present for ancestor in words.graph.terminology.concepts[key].ancestors}
    return [key for key in keys if key not in broader]


def _text(label: str, old: PlanItem | None, new: PlanItem | None, words: Wording) -> str:
    was, status = (item and words.phrase(f"would_{item.status}") for item in (old, new))
    name = "change" if old and new else "change_new" if new else "change_gone"
    return words.phrase(name, what=label, before=was, now=status)


def _why(
    keys: list[str], old: PlanItem | None, new: PlanItem | None, before: Result, now: Result, words: Wording
) -> str:
    if keys:
        named = (_difference(key, before.findings.get(key), now.findings.get(key), words) for key in keys[:_MOST_NAMED])
        return words.listed(list(named), "pause")
    if before.scope != now.scope:
        return words.phrase("change_of_diagnosis")
    runs_on = {concept.key for concept in words.graph.terminology.having(Trait.RUNS_ON)}
    return "" if runs_on.isdisjoint(_grounds(old, new)) else words.phrase("change_with_time")


def _difference(key: str, old: Finding | None, new: Finding | None, words: Wording) -> str:
    label = words.label(key)
    if new is None or not new.certain:
        return f"{label} {words.phrase('doubted' if new else 'unknown')}"
    if isinstance(new.value, bool):
        denial = f"no_{key}" if f"no_{key}" in words.graph.phrases.texts else "none_of"
        return label if new.value else words.phrase(denial, what=label)
    if isinstance(new.value, list):
        added = [part for part in new.value if not (old and isinstance(old.value, list) and part in old.value)]
        return f"{label}{words.phrase('colon')}{words.value(key, added or new.value)}"
    figures = [words.value(key, one.value) for one in (old, new) if one and one.certain]
    return f"{label} {' → '.join(figures)}"
