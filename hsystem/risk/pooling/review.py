"""The whole meta-analysis."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy.special import expit

from hsystem.core.errors import InputError
from hsystem.core.tables import column_key
from hsystem.risk.evaluation.estimates import Estimate, wald
from hsystem.risk.pooling import probast
from hsystem.risk.pooling.bivariate import CORRELATED_FROM, Accuracy, bivariate
from hsystem.risk.pooling.effects import METHODS, Method, Pooled, combine
from hsystem.risk.pooling.study import Scale, Source, ValidationStudy

MOST_SUBGROUPS = 50
SIMULATED = "Some of these validations are of simulated models or cohorts, and say nothing of real patients."

_BACK: dict[Scale, Callable[[float], float]] = {"logit": expit, "raw": lambda c: float(np.clip(c, 0, 1))}


class StudyResult(BaseModel, frozen=True):
    study: str
    group: str | None
    events: int | None
    non_events: int | None
    c_index: Estimate | None  # With the interval that its standard error implies on the scale of pooling.
    se_from: Source | None
    weight: float | None  # In per cent.
    counts: dict[str, int] | None
    rebuilt: bool
    probast: dict[str, probast.Rating]


class PooledSubgroup(BaseModel, frozen=True):
    group: str
    c_index: Pooled | None
    accuracy: Accuracy | None


class Review(BaseModel, frozen=True):
    schema_version: Literal[1] = 1
    scale: Scale
    c_index: Pooled | None
    by_method: dict[Method, Pooled]
    accuracy: Accuracy | None
    subgroups: list[PooledSubgroup]
    p_subgroups: float | None  # Cochran's Q between the subgroups' c-indices.
    probast: dict[str, dict[probast.Rating, int]]
    studies: list[StudyResult]
    simulated: bool
    notes: list[str]


def pool(studies: Sequence[ValidationStudy], method: Method | None = None, scale: Scale = "logit") -> Review:
    """With no method, the review's rule: random effects if I² is over 50%."""
    if scale not in _BACK:
        raise InputError("the scale must be logit or raw")
    simulated = any(study.simulated for study in studies)
    notes = [SIMULATED] * simulated + _notes(studies, scale)
    several = sum(bool(study.effect(scale)) for study in studies) > 1
    pooled, accuracy = _c_index(studies, method, scale) if several else None, _accuracy(studies, notes, "")
    if not pooled and not accuracy:
        need = "two studies with a c-index and its SE, interval or counts (n, events), or two with a 2x2 table"
        raise InputError(notes[-1] if sum(bool(study.counts) for study in studies) > 1 else f"pooling needs {need}")
    groups = _groups(studies)
    subgroups = [
        PooledSubgroup(
            group=name, c_index=_c_index(members, method, scale), accuracy=_accuracy(members, notes, f"In {name}, ")
        )
        for name, members in groups.items()
    ]
    weights, spelt = iter(pooled.weights if pooled else ()), {column_key(name): name for name in groups}
    return Review(
        scale=scale,
        c_index=pooled,
        by_method={name: found for name in METHODS if pooled and (found := _c_index(studies, name, scale))},
        accuracy=accuracy,
        subgroups=subgroups,
        p_subgroups=_p_between(groups, method, scale),
        probast=probast.summary([study.probast for study in studies]),
        studies=[_result(study, scale, weights, spelt) for study in studies],
        simulated=simulated,
        notes=notes,
    )


def _c_index(studies: Sequence[ValidationStudy], method: Method | None, scale: Scale) -> Pooled | None:
    return (pooled := _combined(studies, method, scale)) and pooled.through(_BACK[scale])


def _combined(studies: Sequence[ValidationStudy], method: Method | None, scale: Scale) -> Pooled | None:
    """On the scale of pooling."""
    effects = [effect for study in studies if (effect := study.effect(scale))]
    return combine([one.value for one in effects], [one.se**2 for one in effects], method) if effects else None


def _p_between(groups: dict[str, list[ValidationStudy]], method: Method | None, scale: Scale) -> float | None:
    """Random effects unless asked otherwise: fixed ones find differences that are only those between studies."""
    means = [found for members in groups.values() if (found := _combined(members, method or "dl", scale))]
    if not means:
        return None
    return combine([one.estimate for one in means], [one.se**2 for one in means], "fixed").p_heterogeneity


def _accuracy(studies: Sequence[ValidationStudy], notes: list[str], where: str) -> Accuracy | None:
    """Adds to `notes` what a reader must know of the fit, or why there is none."""
    tables, accuracy, note = [study.counts for study in studies if study.counts], None, None
    if len(tables) > 1:
        try:
            accuracy = bivariate(tables)
        except InputError as error:
            note = str(error)
    if accuracy and len(tables) < CORRELATED_FROM:
        note = f"with {len(tables)} studies the correlation is held at 0"
    if note:
        notes.append(f"{where}{note}." if where else f"{note[0].upper()}{note[1:]}.")
    return accuracy


def _groups(studies: Sequence[ValidationStudy]) -> dict[str, list[ValidationStudy]]:
    """Names that differ only in case or spacing are one, under the first spelling."""
    groups: dict[str, list[ValidationStudy]] = {}
    for study in studies:
        if study.group:
            groups.setdefault(column_key(study.group), []).append(study)
    if len(groups) > MOST_SUBGROUPS:
        raise InputError(f"there are over {MOST_SUBGROUPS} subgroups: choose a column of a few categories")
    return {str(members[0].group): members for members in groups.values()}


def _result(study: ValidationStudy, scale: Scale, weights: Iterator[float], groups: dict[str, str]) -> StudyResult:
    """`weights` are those of the studies that have a c-index, in order."""
    effect = study.effect(scale)
    return StudyResult(
        study=study.name,
        group=groups[column_key(study.group)] if study.group else None,
        events=study.events,
        non_events=study.non_events,
        c_index=wald(effect.value, effect.se).through(_BACK[scale]) if effect else None,
        se_from=effect.source if effect else None,
        weight=next(weights, None) if effect else None,
        counts=study.counts._asdict() if study.counts else None,
        rebuilt=study.rebuilt,
        probast=study.probast,
    )


def _notes(studies: Sequence[ValidationStudy], scale: Scale) -> list[str]:
    notes, grouped = [], any(study.group for study in studies)
    for study in studies:
        found = {
            "it has no figure to pool": study.c_index is None and not study.counts,
            "its c-index is left out, for want of an SE, an interval, or n and events": (
                study.c_index is not None and not study.effect(scale)
            ),
            "its c-index is perfect, so one pair is taken as tied": study.c_index in (0, 1) and study.effect(scale),
            "it is in no subgroup": grouped and not study.group,
        }
        notes += [f"{study.name}: {note}." for note in (*study.notes, *(note for note in found if found[note]))]
    if repeated := [name for name, count in Counter(study.name for study in studies).items() if count > 1]:
        notes.append(f"Rows that share a name are pooled as different patients: {', '.join(repeated)}.")
    return notes
