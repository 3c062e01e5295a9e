"""A plan in brief, as lines of the terminal report. Sources are numbered, so that a decision keeps to its line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rich.console import RenderableType
from rich.text import Text

from hsystem.formats.brief import Brief, Caution, KeyDecision
from hsystem.formats.citing import Citation, works_cited
from hsystem.formats.lines import STYLES, ReportLine, columns
from hsystem.formats.outline import DECIDED
from hsystem.formats.sentences import Saying

_CAUTIONS = {"drug": ("· ", "cyan", ""), "barred": ("✗ ", "red", "red"), "aside": ("· ", "", "")}


class BriefLines:
    def __init__(self, brief: Brief) -> None:
        self._brief, self._words = brief, brief.outline.words
        self._numbers: dict[str, int] = {}

    def decisions(self) -> list[RenderableType]:
        rows = [
            (Text(one.label, STYLES.get(one.status, "bold")), ReportLine(one.saying.text, self._grounds(one)))
            for one in self._brief.decisions
        ]
        return [columns(rows)] if rows else []

    def cautions(self) -> list[RenderableType]:
        rows = list(map(self._caution, self._brief.cautions()))
        return [columns(rows, gap=0)] if rows else []

    def rest(self) -> Iterator[RenderableType]:
        brief, rows = self._brief, []
        for status in DECIDED:
            sayings = [brief.sentence(item, hedged=False) for item in brief.rest() if item.status == status]
            parts = [part for saying in sayings for part in (" · ", saying.text, self._cited(saying))]
            label = "✗" if status == "avoid" else self._words.phrase(status)  # Those sentences say "no" themselves.
            rows += [(Text(label, STYLES[status]), ReportLine(*parts[1:]))] if parts else []
        if rows:
            yield columns(rows)
        for saying in map(brief.risk_factors, brief.outline.result.studies):
            yield ReportLine(saying.text, self._cited(saying))

    def sources(self) -> str:
        """Those that the lines made so far have cited."""
        return "  ".join(f"[{number}] {name}" for name, number in self._numbers.items())

    def _caution(self, caution: Caution) -> tuple[Text, ReportLine]:
        mark, lead, style = _CAUTIONS[caution.kind]
        colon = self._words.phrase("colon")
        return Text(mark, style), ReportLine(
            (caution.lead + colon, lead), (caution.saying.text, style), self._cited(caution.saying)
        )

    def _grounds(self, decision: KeyDecision) -> tuple[str, str]:
        quotes = " ← " + " ".join(decision.quotes) if decision.quotes else ""
        return quotes + self._numbered(decision.saying.citations), "dim"

    def _cited(self, saying: Saying) -> tuple[str, str]:
        """Only a decision gives its grade. The details give every one."""
        ungraded = (replace(one, source=one.source.model_copy(update={"grade": "none"})) for one in saying.citations)
        return self._numbered(ungraded), "dim"

    def _numbered(self, citations: Iterable[Citation]) -> str:
        names, dagger = works_cited(citations, self._words)
        numbers = sorted(self._numbers.setdefault(name, len(self._numbers) + 1) for name in names)
        marks = f"[{','.join(map(str, numbers))}]" * bool(numbers) + dagger
        return f" {marks}" if marks else ""
