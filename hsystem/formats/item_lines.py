"""Every item of a plan with all its rules and drugs, for the detailed report."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from hsystem.core.results import PlanItem, Reason
from hsystem.formats.lines import STYLES, ReportLine, columns
from hsystem.formats.outline import DECIDED, PlanOutline
from hsystem.formats.patient import PatientState
from hsystem.formats.score_lines import study_lines

_ORDER = (*DECIDED, "needs_information", "not_indicated")


class ItemLines:
    def __init__(self, outline: PlanOutline, patient: PatientState) -> None:
        self._patient = patient
        self._outline, self._result, self._words = outline, outline.result, outline.words
        self._colon = self._words.phrase("colon")

    def table(self) -> list[RenderableType]:
        items = sorted(self._result.plan, key=lambda item: _ORDER.index(item.status))
        rows = [
            (Text(self._words.phrase(i.status), STYLES.get(i.status, "dim")), Group(*self._lines(i))) for i in items
        ]
        return [columns(rows)] if rows else []

    def _lines(self, item: PlanItem) -> Iterator[RenderableType]:
        yield ReportLine((item.label, "bold"), self._done(item.done))
        yield from (self._reason(item, reason) for reason in item.reasons)
        if item.checks:
            yield ReportLine((self._outline.check(item.checks), "yellow"))
        yield from self._agents(item)
        if aside := self._outline.aside(item, details=True):
            yield ReportLine((aside, "dim"))
        for study in self._result.studies:
            if study.measure == item.measure:
                yield from study_lines(study, self._words)

    def _agents(self, item: PlanItem) -> Iterator[ReportLine]:
        words, outline = self._words, self._outline
        for offer in outline.offers(item):
            cited = dict.fromkeys(map(words.citation, offer.agent.reasons))
            aside = words.listed([*filter(None, [outline.check(offer.agent.checks), *cited])], "semicolon")
            name = (offer.name, "cyan"), self._done(offer.agent.done)
            yield ReportLine("· ", *name, self._colon, offer.directions, (f" [{aside}]" * bool(aside), "dim"))
        yield from (ReportLine((f"✗ {drugs}{self._colon}{why}", "red")) for drugs, why in outline.exclusions(item))

    def _reason(self, item: PlanItem, reason: Reason) -> ReportLine:
        """A rule's name is an English word, so only the English report shows it."""
        words = self._words
        text = words.phrase("if", condition=reason.condition, advice=reason.text) if reason.condition else reason.text
        quotes = self._outline.quotes(self._patient.deciding(item, reason), most=None)
        grounds = " ".join([*quotes, words.section(reason), *[reason.rule] * (words.language == "en")])
        conventions = "".join(f" † {convention}" for convention in reason.conventions)
        return ReportLine("✗ " if reason.veto else f"{reason.weight:+g} ", text, (f" [{grounds}]{conventions}", "dim"))

    def _done(self, done: bool) -> tuple[str, str]:
        return (f" ✓{self._words.phrase('done')}" if done else "", "green")
