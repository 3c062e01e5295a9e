"""Scores, criteria and a study's predictors as lines of the report."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from hsystem.core.results import Result, Score, ScoreItem, Study
from hsystem.formats.lines import Line
from hsystem.formats.outline import is_begun, meaning, named, needs
from hsystem.reasoning.wording import Wording, span

_NAME = re.compile(r"[a-z]\w*")


@dataclass(frozen=True, slots=True)
class ScoreLines:
    result: Result
    words: Wording
    details: bool

    def lines(self) -> Iterator[RenderableType]:
        words, colon = self.words, self.words.phrase("colon")
        elsewhere = set() if self.details else {key for key, card in words.graph.rules.scores.items() if card.beside}
        shown = [score for key, score in self.result.scores.items() if score.shown and key not in elsewhere]
        blank = [] if self.details else [score.label for score in shown if not is_begun(score)]
        if any(score.outcome and score.label not in blank for score in shown):
            yield Line(words.phrase("scores_limit_nothing"))
        begun = [score for score in shown if score.label not in blank]
        # In short, a range says too little to need a line, unless it is the leading score's.
        ranges = [] if self.details else [score for score in begun[1:] if score.low != score.high]
        for score in (score for score in begun if score not in ranges):
            yield self._total(score)
            if self.details:
                yield from (Padding(Line((text, "dim")), (0, 0, 0, 2)) for text in self._working(score) if text)
        if ranges:
            yield Line((" · ".join(f"{score.label} {span(score.low, score.high)}" for score in ranges), "dim"))
        if blank:
            yield Line((words.phrase("no_inputs", what=words.listed(blank)), "dim"))
        for criterion in self.result.criteria:
            if self.details or criterion.met is not False or criterion is self.result.criteria[0]:
                yield Line((criterion.label, "bold"), colon, criterion.text)

    def _total(self, score: Score) -> Line:
        words = self.words
        sources = (one.source for one in (score, score.outcome) if one and one.source)
        names = list(dict.fromkeys(map(words.source, sources))) or [words.phrase("local")]
        cited = words.listed(names, "semicolon") + "†" * bool(score.conventions)
        total = f"{score.label} {span(score.low, score.high)}"
        return Line((total, "bold"), words.phrase("colon"), meaning(score, words), (f" [{cited}]", "dim"))

    def _working(self, score: Score) -> Iterator[str]:
        yield " · ".join(filter(None, [*map(self._item, score.items), needs(score, self.words, details=True)]))
        concepts, label = self.words.graph.terminology.concepts, self.words.label
        yield _NAME.sub(lambda name: f"[{label(name[0])}]" if name[0] in concepts else name[0], score.formula or "")
        yield from (f"† {convention}" for convention in score.conventions)

    def _item(self, item: ScoreItem) -> str:
        own = {key: self.result.findings[key].value for key in item.findings if self.words.label(key) == item.label}
        text = " ".join([item.label, *(self.words.value(*pair) for pair in own.items() if pair[1] is not True)])
        if item.low is None or item.high is None:
            return text + " ?" * bool(item.missing)
        return f"{text} (+{span(item.low, item.high)})"


def study_lines(study: Study, words: Wording) -> Iterator[RenderableType]:
    cited = words.source(study.source) + "†" * bool(study.conventions)
    yield Line((study.label, "cyan"), words.phrase("colon"), study.summary, (f" [{cited}]", "dim"))
    if study.outside:
        yield Line((words.phrase("outside_study", why=words.listed(study.outside, "semicolon")), "yellow"))
    table = Table.grid(padding=(0, 2), expand=True)
    table.add_column(no_wrap=True)
    table.add_column(ratio=1)
    for predictor in study.predictors:
        own = Text.assemble(f"{predictor.label} ", (predictor.text, "dim" if predictor.value is None else "bold"))
        table.add_row(own, Group(*(Line((figures, "dim")) for figures in predictor.figures)))
    yield table
    if study.missing and not study.outside:
        yield Line((words.phrase("study_needs", what=named(study.missing, words)), "dim"))
    yield from (Line((f"† {convention}", "dim")) for convention in study.conventions)
