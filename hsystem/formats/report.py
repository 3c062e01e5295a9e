"""A result as a terminal report: urgent things first, then questions, then the rest."""

import re
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from hsystem.core.results import ADVISED, Agent, Evidence, PlanItem, Question, Reason, Result
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.wording import Wording

_LEADING_QUESTIONS = 3
_LONGEST_QUOTE = 40
_STYLES = {"recommended": "bold green", "consider": "bold yellow", "avoid": "bold red", "needs_information": "cyan"}
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


class Report:
    """Everything goes through `Text`, so that a note's words are never read as markup."""

    def __init__(self, result: Result, graph: KnowledgeGraph, details: bool = False) -> None:
        self._result, self._details = result, details
        self._words = Wording(graph, result.language)

    def __rich__(self) -> RenderableType:
        plan = self._result.plan
        decided = [item for item in plan if item.status in (*ADVISED, "avoid")]
        sections = {
            "heading_now": self._items([item for item in decided if item.urgent], full=True),
            "heading_questions": list(self._questions()),
            "heading_then": self._items([item for item in decided if not item.urgent], self._details) + list(self._rest()),
            "heading_read": list(self._findings()),
            "heading_sources": list(self._sources()) if self._details else [],
        }
        parts: list[RenderableType] = [*self._headline()]
        for heading, content in sections.items():
            if content:
                parts += [Text(), Text(self._words.phrase(heading), "bold underline"), *content]
        hint = "" if self._details or not decided else " " + self._words.phrase("details_hint")
        return Group(*parts, Text(), Text(self._result.notice + hint, "dim"))

    def _headline(self) -> Iterator[Text]:
        result, words = self._result, self._words
        code = f"  {result.diagnosis.icd10}" if result.diagnosis.icd10 else ""
        yield Text.assemble((result.diagnosis.text, "bold"), (code, "dim"))
        vitals = [self._finding(key) for key in ("age", "gcs", "sbp") if key in result.findings]
        for name, score in result.scores.items():
            figures = "-".join(dict.fromkeys(f"{bound:g}" for bound in (score.low, score.high)))
            vitals.append(f"{words.graph.scores[name].label[result.language]} {figures}")
        if vitals:
            yield Text(" · ".join(vitals))
        if result.alerts:
            yield Text("! " + " · ".join(alert.text for alert in result.alerts), "bold red")
        for key, finding in result.findings.items():
            if finding.contradicted:
                readings = dict.fromkeys(f"{words.value(key, one.value)} {_quote(one.evidence)}" for one in (finding, *finding.others))
                yield Text("! " + words.phrase("contradiction", finding=words.label(key), values=" / ".join(readings)), "yellow")

    def _items(self, items: Sequence[PlanItem], full: bool) -> list[RenderableType]:
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for item in items:
            advice = self._words.listed(item.advice if full or item.status == "avoid" else item.advice[:2], "semicolon")
            lines = [Text.assemble((item.label, "bold"), self._done(item.done), self._words.phrase("colon"), advice)]
            lines[0].append(" " + self._grounds(item), "dim")
            if item.checks:
                lines.append(Text(self._check(item.checks), "yellow"))
            lines += [self._agent(agent) for agent in item.agents if self._details or _is_usable(agent)]
            lines += [self._reason(reason) for reason in item.reasons if self._details]
            table.add_row(Text(self._words.phrase(item.status), _STYLES[item.status]), Text("\n").join(lines))
        return [table] if items else []

    def _grounds(self, item: PlanItem) -> str:
        """The note's words and the guideline behind an item."""
        decisive = [reason for reason in item.reasons if reason.condition is None] or item.reasons
        keys = dict.fromkeys(key for reason in decisive if reason.weight or reason.veto for key in reason.findings)
        quotes = dict.fromkeys(self._shown(key) for key in list(keys)[: None if self._details else 3])
        strongest = max(decisive, key=lambda reason: reason.weight)
        return f"[{' '.join([*quotes, self._cite(strongest)])}]"

    def _shown(self, key: str) -> str:
        finding = self._result.findings[key]
        return _quote(finding.evidence) if finding.evidence and finding.value is not False else f"({self._finding(key)})"

    def _cite(self, reason: Reason) -> str:
        source = reason.source
        marks = [self._words.phrase("borrowed")] * source.borrowed + [self._words.phrase("unverified")] * (not source.verified)
        grade = "" if source.grade in ("text", "none") else f" {source.grade}"
        return self._words.listed([source.name + grade, *marks], "pause") + "†" * bool(reason.conventions)

    def _agent(self, agent: Agent) -> Text:
        words = self._words
        if agent.status == "avoid":
            why = words.phrase("allergy") if agent.allergy else agent.reasons[0].text
            return Text(f"✗ {agent.label}{words.phrase('colon')}{why}", "red")
        notes = [reason.text for reason in agent.reasons if not reason.weight and reason.text not in (agent.dose or "")]
        how = words.listed([agent.dose or agent.reasons[0].text, *notes], "semicolon")
        line = Text.assemble("· ", (agent.label, "cyan"), self._done(agent.done), words.phrase("colon"), how)
        return line.append(f" ({self._check(agent.checks)})", "dim") if agent.checks else line

    def _reason(self, reason: Reason) -> Text:
        weight = "✗" if reason.veto else f"{reason.weight:+g}"
        pending = f" ({reason.condition}?)" if reason.condition else ""
        conventions = "".join(f" † {convention}" for convention in reason.conventions)
        return Text(f"  {weight} {reason.rule}{pending} [{self._cite(reason)} §{reason.source.section}]{conventions}", "dim")

    def _questions(self) -> Iterator[RenderableType]:
        words, questions = self._words, self._result.questions
        leading = questions if self._details else questions[:_LEADING_QUESTIONS]
        for number, question in enumerate(leading, 1):
            hint = f" {_quote(question.evidence)} --set {question.finding}=…".replace("  ", " ")
            yield Text.assemble(f"{number}. ", (question.text, "bold"), (hint, "dim"))
            yield from (Padding(line, (0, 0, 0, 3)) for line in self._stakes(question))
        if later := [words.label(question.finding) for question in questions[len(leading) :]]:
            yield Text(words.phrase("also_unknown", what=words.listed(later)), "dim")

    def _stakes(self, question: Question) -> Iterator[Text]:
        """An urgent measure that hangs on this answer alone is spelled out."""
        named = []
        for item in (item for item in self._result.plan if item.measure in question.settles):
            waits = item.status == "needs_information"
            if waits and (self._details or (item.urgent and item.missing == [question.finding])):
                yield Text.assemble((item.label, "cyan"), " → ", next((line for line in item.advice if line not in {r.text for r in item.reasons}), item.advice[0]))
            else:
                named.append(item.label)
        if named:
            yield Text(self._words.phrase("decides", what=self._words.listed(named)), "dim")

    def _rest(self) -> Iterator[Text]:
        for status in ("needs_information", "not_indicated"):
            shown = [item for item in self._result.plan if item.status == status]
            if status == "not_indicated" and not self._details:
                shown = [item for item in shown if item.group == "surgery"]
            if shown:
                listed = self._words.listed([item.label for item in shown])
                yield Text.assemble((self._words.phrase(status), "bold"), self._words.phrase("colon"), listed)

    def _findings(self) -> Iterator[Text]:
        findings, concepts = self._result.findings, self._words.graph.concepts
        used = {key for item in self._result.plan for reason in item.reasons for key in reason.findings}
        broader = {key for known, found in findings.items() if found.value is True for key in concepts[known].ancestors}
        keys = [
            key
            for key, found in findings.items()
            if self._details or not found.certain or (key not in broader and (key in used or found.value is not False))
        ]
        if keys:
            yield Text(" · ".join(map(self._finding, keys)), "dim")

    def _finding(self, key: str) -> str:
        finding, words = self._result.findings[key], self._words
        label = words.label(key)
        if isinstance(finding.value, bool):
            text = label if finding.value else words.phrase("none_of", what=label)
        else:
            text = f"{label} {words.value(key, finding.value)}"
        marks = [words.phrase("doubted")] * (not finding.certain) + [words.phrase("set_by_user")] * (finding.origin == "user")
        return text + "".join(f" ({mark})" for mark in marks)

    def _sources(self) -> Iterator[Text]:
        reasons = [r for item in self._result.plan for holder in (item, *item.agents) for r in holder.reasons]
        for name, source in sorted({reason.source.name: reason.source for reason in reasons}.items()):
            yield Text(f"{name}: {source.citation}" + (f". doi:{source.doi}" if source.doi else ""), "dim")

    def _check(self, keys: Sequence[str]) -> str:
        return self._words.phrase("check", what=self._words.listed([self._words.label(key) for key in keys]))

    def _done(self, done: bool) -> tuple[str, str]:
        return (f" ✓{self._words.phrase('done')}" if done else "", "green")


def _is_usable(agent: Agent) -> bool:
    """The short report leaves out an agent whose dose cannot be shown."""
    return all(reason.source.verified for reason in agent.reasons)


def _quote(evidence: Sequence[Evidence]) -> str:
    if not evidence:
        return ""
    words = " ".join(one.text for one in evidence[-2:]) if _belong_together(evidence) else evidence[-1].text
    words = _UNPRINTABLE.sub(" ", words)
    return f'"{words[:_LONGEST_QUOTE]}{"…" * (len(words) > _LONGEST_QUOTE)}"'


def _belong_together(evidence: Sequence[Evidence]) -> bool:
    """As a test's name and its value do."""
    return len(evidence) > 1 and evidence[-1].start - evidence[-2].end <= len(" was ")
