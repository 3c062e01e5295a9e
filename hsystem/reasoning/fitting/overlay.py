"""Changed weights as Turtle that `--ontology` loads."""

from collections.abc import Sequence

from pyoxigraph import NamedNode

from hsystem.core.errors import GraphError
from hsystem.kg.overlays import OVERLAY_FORMAT
from hsystem.kg.prefixes import PREFIXES
from hsystem.kg.sources import GraphSource
from hsystem.kg.triples import local_name
from hsystem.reasoning.fitting.changes import WeightChange


def turtle(changes: Sequence[WeightChange], source: GraphSource) -> str:
    """The names come from `source`, because a hospital's own rules may be named outside r:."""
    weighted = (quad.subject for quad in source.quads if quad.predicate.value == f"{PREFIXES['hs']}weight")
    names = {local_name(rule.value): _name(rule) for rule in weighted if isinstance(rule, NamedNode)}
    if any(change.rule not in names for change in changes):
        raise GraphError("a rule written as [ ... ] cannot be given a new weight: name it, as in r:my_rule")
    lines = [f"@prefix {prefix}: <{PREFIXES[prefix]}> ." for prefix in ("hs", "r")]
    lines += ["", f"[] hs:formatVersion {OVERLAY_FORMAT} .", ""]
    for change in changes:
        remark = f"Was {change.before:g}; held in {change.cases} cases."
        warning = " No longer advises on its own." if change.stops_advising else ""
        lines.append(f"{names[change.rule]} hs:weight {change.after:g} .  # {remark}{warning}")
    return "\n".join(lines) + "\n"


def _name(rule: NamedNode) -> str:
    name = rule.value.removeprefix(PREFIXES["r"])
    return f"r:{name}" if name.isidentifier() else str(rule)
