"""How to plan, as a value that can be sent to another process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from hsystem.advisor import Advisor
from hsystem.core.record import Record
from hsystem.core.resources import as_paths
from hsystem.core.results import FilePart, Language, Result
from hsystem.findings.corrections import parse_corrections


@dataclass(frozen=True, slots=True)
class Setup:
    """The options of `hsystem plan`. The first five make the advisor."""

    guideline: str = "aha"
    model: str | Path | None = None
    ontology: Sequence[str | Path] = ()
    endpoint: str | None = None
    risk_models: Sequence[str | Path] = ()
    lang: Language | None = None
    findings: Mapping[str, object] = field(default_factory=dict)
    cases: str | Path | None = None

    def advisor(self, threads: int | None = 1) -> Advisor:
        """One thread is the default, since a batch and the service have a process for each core."""
        return Advisor(
            self.guideline, self.model, self.ontology, self.endpoint, risk_models=self.risk_models, threads=threads
        )

    def absolute(self) -> "Setup":
        """The same, from any working directory."""
        model, cases = (path and Path(path).absolute() for path in (self.model, self.cases))
        ontology, risk_models = ([*map(Path.absolute, as_paths(paths))] for paths in (self.ontology, self.risk_models))
        return replace(self, model=model, cases=cases, ontology=ontology, risk_models=risk_models)

    def files(self) -> list[Path]:
        """Every file that it reads."""
        paths = map(Path.absolute, chain(*map(as_paths, (self.model, self.ontology, self.risk_models, self.cases))))
        return [file for path in paths for file in (path, *sorted(path.glob("*"))) if file.is_file()]


class Planner:
    """`advisor.plan`, with the setup's language, findings and past cases."""

    def __init__(self, setup: Setup, advisor: Advisor) -> None:
        self._advisor, self._lang, self._precedents = advisor, setup.lang, None
        self._given = parse_corrections(setup.findings, advisor.graph)  # A bad option stops a batch before it starts.
        if setup.cases is not None:
            from hsystem.batch.cases import plan_cases, read_cases
            from hsystem.reasoning.precedents import Precedents

            past = plan_cases(read_cases(setup.cases, advisor.graph), advisor)
            self._precedents = Precedents(past, advisor.graph, advisor.vectors)

    def __call__(
        self, text: Record, /, *, findings: Mapping[str, object] | None = None, unread: Sequence[FilePart] = ()
    ) -> Result:
        """`findings` are added to the setup's own."""
        result = self._advisor.plan(text, lang=self._lang, findings={**(findings or {}), **self._given}, unread=unread)
        return self._precedents.beside(result) if self._precedents else result
