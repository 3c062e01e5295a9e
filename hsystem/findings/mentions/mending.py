"""Slips that the tagger makes with numbers and the edges of names, mended before they are read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hsystem.core.spans import Span
from hsystem.findings.language import LISTS
from hsystem.findings.mentions.recency import SERIAL
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.lexicon import Token

OF_A_KIND = re.compile("non-[a-z]+ (?=[a-z]|$)")
_RANGE = re.compile("[0-9][-~][0-9]")
_STRAY_BRACKET = re.compile(r"[^(]+\)")
_PRESSURE = re.compile("[0-9]{2,3} ?/ ?[0-9]{2,3}(?![0-9/])")
_DECIMAL_COMMA, _FRACTIONAL = re.compile("[0-9],[0-9](?![0-9])"), ("VOLUME", "SHIFT_SIZE", "TEMP", "WEIGHT")
_AFTER_NAME = re.compile("[ :=]{0,4}")


def mended(spans: Iterable[Span], folded: str, tokens: Sequence[Token], graph: KnowledgeGraph) -> list[Span]:
    named = _with_series_alike(_as_named(_trimmed(spans, folded), folded, tokens, graph), folded)
    return list(_with_lists_split(_with_ranges_joined(named, folded), folded))


def _trimmed(spans: Iterable[Span], folded: str) -> Iterator[Span]:
    """Without the bracket of "AST)", or the first word of "non-alcoholic cirrhosis", which would name a drinker."""
    for span in spans:
        if span.label == "TEST" and _STRAY_BRACKET.fullmatch(folded, span.start, span.end):
            yield replace(span, end=span.end - 1)
        elif span.label == "CONDITION" and (kind := OF_A_KIND.match(folded, span.start, span.end - 1)):
            yield replace(span, start=kind.end())
        else:
            yield span


def _as_named(spans: Iterable[Span], folded: str, tokens: Sequence[Token], graph: KnowledgeGraph) -> Iterator[Span]:
    """In "HR 110-120" the name decides, though the figures look like a pressure. Not so in "BP/HR 150/90, 80"."""
    named = {
        gap.end(): labels[0]
        for start, end, labels in graph.language.sought.vitals.find(tokens)
        if folded[start - 1 : start] != "/" and (gap := _AFTER_NAME.match(folded, end))
    }
    for span in spans:
        label = named.get(span.start, span.label) if span.label in graph.language.sought.vital_labels else span.label
        if label == "RESP" and _PRESSURE.match(folded, span.start):
            label = "BP"  # In much of Europe, RR stands for Riva-Rocci.
        yield span if label == span.label else replace(span, label=label)


def _with_series_alike(spans: Iterable[Span], folded: str) -> Iterator[Span]:
    """Every step of "HR 88 -> 64 -> 46" is of the kind that the first is."""
    last: Span | None = None
    for span in spans:
        if last and last.label != span.label and {last.label, span.label} <= SERIAL:
            is_a_step = LISTS.between_steps.fullmatch(folded, last.end, span.start)
            span = replace(span, label=last.label) if is_a_step and folded[span.start : span.end].isdigit() else span
        yield (last := span)


def _with_lists_split(spans: Iterable[Span], folded: str) -> Iterator[Span]:
    """The tagger takes "40 and 95 U/L" for one result."""
    for span in spans:
        start = span.start
        for joint in LISTS.between_values.finditer(folded, span.start, span.end) if span.label == "RESULT" else ():
            yield replace(span, start=start, end=joint.start())
            start = joint.end()
        yield span if start == span.start else replace(span, start=start)


def _with_ranges_joined(spans: Iterable[Span], folded: str) -> list[Span]:
    """The tagger sometimes takes 18-20, 32,5 mL or 1小时40分 for two values."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        touches = last and span.label == "ONSET" and last.end == span.start
        if (
            last
            and span.label in _FRACTIONAL
            and span.start == last.end + 1
            and folded[last.start : last.end].isdigit()
        ):
            touches = bool(_DECIMAL_COMMA.match(folded, last.end - 1))
        if last and last.label == span.label and (touches or _RANGE.fullmatch(folded, last.end - 1, span.start + 1)):
            joined[-1] = replace(last, end=span.end)
        else:
            joined.append(span)
    return joined
