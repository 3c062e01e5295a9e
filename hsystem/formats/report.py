"""A result as a terminal report: urgent things first, then questions, then the rest."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from hsystem.core.results import ADVISED, Agent, PlanItem, Question, Reason, Result
from hsystem.formats.lines import Line, printable, quote
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.wording import Wording

_LEADING_QUESTIONS, _NAMED_MEASURES, _QUOTES = 3, 4, 2
_STYLES = {"recommended": "bold green", "consider": "bold yellow", "avoid": "bold red"}


class Report:
    """Everything goes through `Text`, so that a note's words are never read as markup."""

    def __init__(self, result: Result, graph: KnowledgeGraph, details: bool = False) -> None:
        self._result, self._details = result, details
        self._words = Wording(graph, result.language)
        self._colon = self._words.phrase("colon")

    def __rich__(self) -> RenderableType:
        decided = [item for item in self._result.plan if item.status in _STYLES]
        sections = {
            "heading_now": self._items([item for item in decided if item.urgent]),
            "heading_questions": [*self._questions()],
            "heading_then": [*self._items([item for item in decided if not item.urgent]), *self._undecided()],
            "heading_similar": [*self._similar_cases()],
            "heading_read": [*self._findings()],
            "heading_sources": [*self._sources()] if self._details else [],
        }
        parts: list[RenderableType] = [*self._headline()]
        for heading, content in sections.items():
            if content:
                parts += [Text(), Text(self._words.phrase(heading), "bold underline"), *content]
        hint = [Line((self._words.phrase("details_hint"), "dim"))] if decided and not self._details else []
        return Group(*parts, Text(), *hint, Line((self._result.notice, "dim")))

    def _headline(self) -> Iterator[Line]:
        result, words = self._result, self._words
        yield Line((result.diagnosis.text, "bold"), (f"  {result.diagnosis.icd10 or ''}", "dim"))
        vitals = [self._finding(key) for key in ("age", "gcs", "sbp") if key in result.findings]
        for name, score in result.scores.items():
            figures = "-".join(dict.fromkeys(f"{bound:g}" for bound in (score.low, score.high)))
            vitals.append(f"{words.graph.scores[name].label[result.language]} {figures}")
        if vitals:
            yield Line(" · ".join(vitals))
        if result.alerts:
            yield Line(("! " + " · ".join(alert.text for alert in result.alerts), "bold red"))
        for key, finding in result.findings.items():
            if finding.contradicted:
                said = dict.fromkeys(
                    f"{words.value(key, one.value)} {quote(one.evidence)}" for one in (finding, *finding.others)
                )
                yield Line(
                    ("! " + words.phrase("contradiction", finding=words.label(key), values=" / ".join(said)), "yellow")
                )

    def _items(self, items: Sequence[PlanItem]) -> list[RenderableType]:
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column(width=max(Text(self._words.phrase(status)).cell_len for status in _STYLES))
        table.add_column(ratio=1)
        for item in sorted(items, key=lambda item: not item.urgent and list(_STYLES).index(item.status)):
            advice = (
                self._words.listed(item.advice, "semicolon")
                if item.urgent or self._details
                else _gist(item, self._words)
            )
            lines = [
                Line((item.label, "bold"), self._done(item.done), self._colon, advice, (self._grounds(item), "dim"))
            ]
            if item.checks:
                lines.append(Line((self._check(item.checks), "yellow")))
            lines += [*self._agents(item.agents), *self._asides(item)]
            lines += [self._reason(reason) for reason in item.reasons if self._details]
            table.add_row(Text(self._words.phrase(item.status), _STYLES[item.status]), Group(*lines))
        return [table] if items else []

    def _grounds(self, item: PlanItem) -> str:
        """The note's words and the guideline behind an item."""
        decisive = [r for r in item.reasons if r.condition is None and (r.weight > 0 or r.veto)] or item.reasons
        keys = dict.fromkeys(key for reason in decisive for key in reason.findings if key != "ich")
        quotes = list(dict.fromkeys(map(self._shown, keys)))[: None if self._details else _QUOTES]
        return f" [{' '.join([*quotes, self._cite(max(decisive, key=lambda reason: reason.weight))])}]"

    def _shown(self, key: str) -> str:
        finding = self._result.findings[key]
        return quote(finding.evidence) if finding.evidence and finding.value is not False else f"({self._finding(key)})"

    def _cite(self, reason: Reason) -> str:
        source, words = reason.source, self._words
        marks = [words.phrase("borrowed")] * source.borrowed + [words.phrase("unverified")] * (not source.verified)
        marks += [words.phrase("local")] * reason.local
        grade = "" if source.grade in ("text", "none") else f" {source.grade}"
        return words.listed([source.name + grade, *marks], "pause") + "†" * bool(reason.conventions)

    def _asides(self, item: PlanItem) -> Iterator[Line]:
        """In short, only the other profiles that would come down on the other side, and flips of surgery."""
        words = self._words
        asides = [
            words.phrase("elsewhere", profile=profile.upper(), status=words.phrase(f"would_{status}"))
            for profile, status in item.elsewhere.items()
            if self._details or (status != "needs_information" and (status in ADVISED) != (item.status in ADVISED))
        ]
        if item.flip and (self._details or item.measure == "evacuation"):
            asides.insert(0, item.flip.text)
        if asides:
            yield Line(("↔ " + words.listed(asides, "semicolon"), "dim"))

    def _agents(self, agents: Sequence[Agent]) -> Iterator[Line]:
        """In short, a long list gives the dose of its first choice only, and names the others."""
        words = self._words
        allowed = [agent for agent in agents if agent.status != "avoid"]
        if not self._details:
            allowed = [agent for agent in allowed if all(reason.source.verified for reason in agent.reasons)]
        spelled = allowed if self._details or len(allowed) <= 2 or allowed[0].checks == [] else allowed[:1]
        for agent in spelled:
            notes = [
                reason.text for reason in agent.reasons if not reason.weight and reason.text not in (agent.dose or "")
            ]
            how = words.listed([agent.dose or agent.reasons[0].text, *notes], "semicolon")
            cited = [self._cite(reason) for reason in agent.reasons] if self._details else []
            aside = words.listed(
                [self._check(agent.checks)] * bool(agent.checks) + list(dict.fromkeys(cited)), "semicolon"
            )
            yield Line(
                "· ",
                (agent.label, "cyan"),
                self._done(agent.done),
                self._colon,
                how,
                (f" [{aside}]" * bool(aside), "dim"),
            )
        if others := [agent.label for agent in allowed[len(spelled) :]]:
            yield Line(("· " + words.phrase("alternatives", what=words.listed(others)), "dim"))
        excluded: dict[str, list[str]] = {}
        for agent in (agent for agent in agents if agent.status == "avoid"):
            found = dict.fromkeys(self._finding(key) for reason in agent.reasons for key in reason.findings)
            excluded.setdefault(words.phrase("allergy") if agent.allergy else words.listed([*found]), []).append(
                agent.label
            )
        for why, labels in excluded.items():
            yield Line((f"✗ {words.phrase('avoid')} {words.listed(labels)}{self._colon}{why}", "red"))

    def _reason(self, reason: Reason) -> Line:
        weight = "✗" if reason.veto else f"{reason.weight:+g}"
        pending = f" ({reason.condition}?)" if reason.condition else ""
        conventions = "".join(f" † {convention}" for convention in reason.conventions)
        return Line(
            (f"  {weight} {reason.rule}{pending} [{self._cite(reason)} §{reason.source.section}]{conventions}", "dim")
        )

    def _questions(self) -> Iterator[RenderableType]:
        words, questions = self._words, self._result.questions
        leading = questions if self._details else questions[:_LEADING_QUESTIONS]
        for number, question in enumerate(leading, 1):
            hint = " ".join(["", *filter(None, [quote(question.evidence)]), f"--set {question.finding}=…"])
            yield Line(f"{number}. ", (question.text, "bold"), (hint, "dim"))
            yield from (Padding(line, (0, 0, 0, 3)) for line in self._stakes(question))
        if later := [words.label(question.finding) for question in questions[len(leading) :]]:
            yield Line(words.phrase("also_unknown", what=words.listed(later)))

    def _stakes(self, question: Question) -> Iterator[Line]:
        """An urgent measure that hangs on this answer alone is spelled out."""
        named = []
        for item in sorted(self._result.plan, key=lambda item: not item.urgent):
            if item.measure in question.settles:
                if item.status == "needs_information" and item.urgent and item.missing == [question.finding]:
                    yield Line((item.label, "cyan"), " → ", item.advice[0])
                else:
                    named.append(item.label)
        if named:
            listed = self._words.listed(named[:_NAMED_MEASURES] + ["…"] * (len(named) > _NAMED_MEASURES))
            yield Line((self._words.phrase("decides", what=listed), "dim"))

    def _undecided(self) -> Iterator[Line]:
        """In short, only surgery: the questions name the rest."""
        for status in ("needs_information", "not_indicated"):
            items = [i for i in self._result.plan if i.status == status and (self._details or i.group == "surgery")]
            title = (self._words.phrase(status), "bold")
            if self._details and status == "needs_information":
                yield from (
                    Line(title, f" {i.label}{self._colon}", self._words.listed(i.advice, "semicolon")) for i in items
                )
            elif items:
                yield Line(title, self._colon, self._words.listed([item.label for item in items]))
        for item in self._result.plan:
            if item.status not in _STYLES:
                yield from (Line((f"{item.label} ", "dim"), *aside.parts) for aside in self._asides(item))

    def _similar_cases(self) -> Iterator[Line]:
        labels = {measure.key: measure.label[self._result.language] for measure in self._words.graph.measures}
        for case in self._result.similar_cases:
            done = [labels[key] if given else self._words.phrase("none_of", what=labels[key]) for key, given in case.done.items()]
            yield Line(printable(case.id), (f" ({case.similarity:.2f})", "dim"), self._colon, self._words.listed(done))

    def _findings(self) -> Iterator[Line]:
        """In short, only what the plan rests on and what is in doubt."""
        findings = self._result.findings
        holders = [holder for item in self._result.plan for holder in (item, *item.agents)]
        used = {key for holder in holders for reason in holder.reasons for key in reason.findings}
        if keys := [key for key, found in findings.items() if self._details or not found.certain or key in used]:
            yield Line((" · ".join(map(self._finding, keys)), "dim"))

    def _finding(self, key: str) -> str:
        finding, words = self._result.findings[key], self._words
        label = words.label(key)
        if isinstance(finding.value, bool):
            text = label if finding.value else words.phrase("none_of", what=label)
        else:
            text = f"{label} {words.value(key, finding.value)}"
        marks = {
            "doubted": not finding.certain,
            "set_by_user": finding.origin == "user",
            "similar": finding.by_similarity,
        }
        return text + "".join(f" ({words.phrase(mark)})" for mark, applies in marks.items() if applies)

    def _sources(self) -> Iterator[Line]:
        reasons = [reason for item in self._result.plan for holder in (item, *item.agents) for reason in holder.reasons]
        for name, source in sorted({reason.source.name: reason.source for reason in reasons}.items()):
            yield Line((f"{name}: {source.citation}" + (f". doi:{source.doi}" if source.doi else ""), "dim"))

    def _check(self, keys: Sequence[str]) -> str:
        return self._words.phrase("check", what=self._words.listed([self._words.label(key) for key in keys]))

    def _done(self, done: bool) -> tuple[str, str]:
        return (f" ✓{self._words.phrase('done')}" if done else "", "green")


def _gist(item: PlanItem, words: Wording) -> str:
    """An item's advice up to its first weighted line, which leaves in what must come first."""
    weighted = {reason.text for reason in item.reasons if reason.weight > 0 or reason.veto}
    end = next((at for at, line in enumerate(item.advice) if line in weighted), len(item.advice) - 1)
    return words.listed(item.advice[: end + 1] if item.status in ADVISED else item.advice, "semicolon")
