"""The items of a plan as entries."""

from collections.abc import Iterator

from hsystem.core.results import ADVISED, Agent, PlanItem, Reason
from hsystem.formats.outline import PlanOutline
from hsystem.service.page.entries import Remark, SheetEntry, WorkingLine, distinct, works


class ItemEntries:
    def __init__(self, outline: PlanOutline) -> None:
        self._outline, self._words = outline, outline.words

    def entry(self, item: PlanItem) -> SheetEntry:
        """In its rules' own words, with every drug."""
        outline, words = self._outline, self._words
        of_agents = [(agent, reason) for agent in item.agents for reason in agent.reasons]
        reasons = [*item.reasons, *(reason for _, reason in of_agents)]
        strongest = max(item.reasons, key=lambda one: (one.condition is None, one.veto, one.weight), default=None)
        remarks = [Remark("warning", outline.check(item.checks))] if item.checks else []
        remarks += self._agents(item) if item.status in ADVISED else []
        remarks += [Remark("danger", why, lead=drugs) for drugs, why in outline.exclusions(item)]
        aside = outline.aside(item, details=True)
        return SheetEntry(
            key=item.measure,
            kind=item.status,
            badge=words.phrase(item.status),
            title=item.label,
            text=words.listed(item.advice, "semicolon"),
            cite=words.citation(strongest) if strongest and item.advice else "",
            done=words.phrase("done") if item.done else "",
            remarks=remarks + [Remark("aside", aside)] * bool(aside),
            findings=distinct(reason.findings for reason in reasons),
            missing=distinct([item.missing, item.checks, *(agent.checks for agent in item.agents)]),
            weight=item.weight,
            steps=[*map(self._step, item.reasons), *(self._step(reason, agent) for agent, reason in of_agents)],
            sources=works(reason.source for reason in reasons),
        )

    def _agents(self, item: PlanItem) -> Iterator[Remark]:
        for offer in self._outline.offers(item):
            yield Remark(
                "agent",
                offer.directions,
                lead=offer.name + f" ✓{self._words.phrase('done')}" * offer.agent.done,
                check=self._outline.check(offer.agent.checks),
            )

    def _step(self, reason: Reason, agent: Agent | None = None) -> WorkingLine:
        """An agent's weights choose the agent, and add nothing to the measure's sum."""
        words = self._words
        return WorkingLine(
            figure="✗" if reason.veto else "·" if agent else f"{reason.weight:+g}",
            text=words.listed([agent.label, reason.text], "colon") if agent else reason.text,
            findings=reason.findings,
            pending=reason.condition,
            cite=words.section(reason),
            rule=reason.rule if words.language == "en" else "",  # Its name is an English word.
            conventions=reason.conventions,
        )
