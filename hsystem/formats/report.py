"""A result as a terminal report: decisions first, then questions, then the rest."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from hsystem.core.results import Question, Reading, Reason, Result
from hsystem.formats.brief import Brief
from hsystem.formats.brief_lines import BriefLines
from hsystem.formats.citing import BriefWording, legend
from hsystem.formats.course_lines import course_lines, record_summary
from hsystem.formats.item_lines import ItemLines
from hsystem.formats.lines import ReportLine, printable
from hsystem.formats.outline import LEADING_QUESTIONS, VITALS
from hsystem.formats.risk_lines import risk_lines
from hsystem.formats.score_lines import ScoreLines
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.unread import unread_warning

_RUN_IN = ("heading_scores", "heading_read")  # In short, these headings share their first line.


class Report:
    """Everything goes through `Text`, so that a note's words are never read as markup."""

    def __init__(self, result: Result, graph: KnowledgeGraph, details: bool = False) -> None:
        self._result, self._details = result, details
        self._words = BriefWording(graph, result.language)
        self._brief = Brief(result, self._words)
        self._outline, self._colon = self._brief.outline, self._words.phrase("colon")
        self._has_course = details or len(result.documents) > 1

    def __rich__(self) -> RenderableType:
        result, words, lines = self._result, self._words, BriefLines(self._brief)
        sections: dict[str, Sequence[RenderableType]] = {
            "heading_decisions": lines.decisions(),
            "heading_questions": [*self._questions()],
            "heading_course": [*course_lines(result, words, self._details)] if self._has_course else [],
            "heading_cautions": lines.cautions(),
            "heading_then": [*lines.rest()],
            "heading_items": ItemLines(self._outline, self._brief.patient).table() if self._details else [],
            "heading_scores": [
                *ScoreLines(result, words, self._details).lines(),
                *risk_lines(result, words, self._details),
            ],
            "heading_similar": [*self._similar_cases()],
            "heading_read": [*self._findings()],
        }
        parts: list[RenderableType] = [*self._headline()]
        for heading, content in sections.items():
            parts += self._section(heading, content) if content else []
        if numbered := lines.sources():
            hint = [] if self._details else [words.phrase("more_hint")]
            parts += [Text(), ReportLine((f"{numbered}  " + words.listed([legend(words), *hint], "semicolon"), "dim"))]
        return Group(*parts, *(self._sources() if self._details else ()), ReportLine((result.notice, "dim")))

    def _section(self, name: str, content: Sequence[RenderableType]) -> list[RenderableType]:
        heading = (self._words.phrase(name), "bold underline")
        if self._details:
            return [Text(), ReportLine(heading), *content]
        if name in _RUN_IN and isinstance(first := content[0], ReportLine):
            return [ReportLine(heading, " ", *first.parts), *content[1:]]
        return [ReportLine(heading), *content]

    def _headline(self) -> Iterator[ReportLine]:
        result, words = self._result, self._words
        if result.unread:
            yield ReportLine(("! " + unread_warning(result.unread, words), "bold yellow"))
        yield ReportLine((result.diagnosis.text, "bold"), (f"  {result.diagnosis.icd10 or ''}", "dim"))
        if len(result.documents) > 1:
            yield ReportLine((record_summary(result, words), "dim"))
            if any(not one.past and not one.time for one in result.documents):
                yield ReportLine(("! " + words.phrase("give_times"), "yellow"))
        if vitals := self._outline.vitals():
            yield ReportLine(" · ".join(vitals))
        if result.alerts:
            yield ReportLine(("! " + " · ".join(alert.text for alert in result.alerts), "bold red"))
        for key, finding in result.findings.items():
            if finding.contradicted:
                readings = [Reading(value=finding.value, evidence=finding.evidence), *finding.others]
                said = dict.fromkeys(
                    f"{words.value(key, one.value)} {self._outline.quote(one.evidence)}" for one in readings
                )
                yield ReportLine(
                    ("! " + words.phrase("contradiction", finding=words.label(key), values=" / ".join(said)), "yellow")
                )

    def _questions(self) -> Iterator[RenderableType]:
        words, questions = self._words, self._result.questions
        leading = questions if self._details else questions[:LEADING_QUESTIONS]
        for number, question in enumerate(leading, 1):
            hint = " ".join(
                ["", *filter(None, [self._outline.quote(question.evidence)]), f"--set {question.finding}=…"]
            )
            yield ReportLine(f"{number}. ", (question.text, "bold"), (hint, "dim"))
            if self._details:
                yield from (Padding(line, (0, 0, 0, 3)) for line in self._stakes(question))
        if later := [words.label(question.finding) for question in questions[len(leading) :]]:
            yield ReportLine((words.phrase("also_unknown", what=words.listed(later)), "dim"))

    def _stakes(self, question: Question) -> Iterator[ReportLine]:
        alone, named = self._outline.stakes(question)
        yield from (ReportLine((item.label, "cyan"), " → ", item.advice[0]) for item in alone)
        if named:
            yield ReportLine((self._words.phrase("decides", what=self._words.listed(named)), "dim"))

    def _similar_cases(self) -> Iterator[ReportLine]:
        labels = {measure.key: measure.label[self._result.language] for measure in self._words.graph.rules.measures}
        for case in self._result.similar_cases:
            done = [
                labels[key] if given else self._words.phrase("none_of", what=labels[key])
                for key, given in case.done.items()
            ]
            yield ReportLine(
                printable(case.id), (f" ({case.similarity:.2f})", "dim"), self._colon, self._words.listed(done)
            )

    def _findings(self) -> Iterator[ReportLine]:
        """In short, what is in doubt or was corrected, and what the plan rests on that the headline does not say."""
        findings, concepts = self._result.findings, self._words.graph.terminology.concepts
        broader = {key for named, found in findings.items() if found.value is True for key in concepts[named].ancestors}
        used = {key for key in self._brief.findings() if key not in broader} - {*VITALS, "site", "volume_ml"}
        marked = {key for key, one in findings.items() if not one.certain or one.by_similarity}
        marked |= {key for key, one in findings.items() if one.origin == "user" and key not in broader}
        keys = [key for key in findings if self._details or key in used or key in marked]
        if keys := keys + self._result.unknown:
            yield ReportLine((" · ".join(map(self._outline.finding, keys)), "dim"))

    def _sources(self) -> Iterator[ReportLine]:
        result = self._result
        scores = [score for score in result.scores.values() if score.shown]
        citing = (*self._reasons(), *scores, *(score.outcome for score in scores), *result.criteria, *result.studies)
        sources = [one.source for one in citing if one and one.source] + [clock.source for clock in result.clocks]
        for name, source in sorted({source.name: source for source in sources}.items()):
            yield ReportLine((f"{name}: {source.citation}" + (f". doi:{source.doi}" if source.doi else ""), "dim"))

    def _reasons(self) -> Iterator[Reason]:
        for item in self._result.plan:
            yield from item.reasons
            yield from (reason for agent in item.agents for reason in agent.reasons)
