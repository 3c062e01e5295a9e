"""Train a model, judge it, and put it in its place."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hsystem.advisor import Advisor
from hsystem.core.errors import ModelError
from hsystem.core.resources import MODEL
from hsystem.core.spans import Span
from hsystem.kg.vectors import VECTORS
from hsystem.ner.annotations import is_held_out, project_annotations
from hsystem.ner.card import BASE, CARD, MODEL_FILES
from hsystem.ner.evaluation import evaluate, labels_of
from hsystem.ner.integrity import seal
from hsystem.ner.training.fitting import Step
from hsystem.ner.training.lessons import Lessons
from hsystem.ner.training.run import TrainingOptions, train
from hsystem.retraining.judging import Scores, Verdict, judge, spans_read


def retrain(
    lessons: Lessons, recipe: TrainingOptions, folder: Path, report: Callable[[Step], None]
) -> tuple[Verdict, Path]:
    """Returns where the model is: in `folder`, unless it got worse and would have replaced another."""
    folder = folder.resolve()
    if folder.exists() and not (
        folder.is_dir() and {path.name for path in folder.iterdir()} <= {*MODEL_FILES, VECTORS, BASE}
    ):
        raise ModelError(f"{folder} holds other things than a model: name a new folder")
    start = Path(recipe.start) if recipe.starts_from_a_tagger else MODEL
    old, work = Advisor(model=start), folder.with_name(f"{folder.name}.training")
    made = train(lessons, recipe, work, report)
    if (folder / VECTORS).is_file():  # Vectors that the user trained for this folder outlive its tagger.
        shutil.copyfile(folder / VECTORS, made / VECTORS)
        seal(made)

    verdict = _verdict(old, Advisor(model=made), lessons, recipe.starts_from_a_tagger)
    if verdict.worse and (folder / CARD).exists():
        folder = folder.with_name(f"{folder.name}.worse")
    # Two renames, so that the folder never holds half of one model and half of another.
    if folder.exists():
        shutil.rmtree(work / "replaced", ignore_errors=True)
        folder.rename(work / "replaced")
    made.rename(folder)
    shutil.rmtree(work)
    return verdict, folder


def _verdict(old: Advisor, new: Advisor, lessons: Lessons, has_before: bool) -> Verdict:
    before = evaluate(partial(_spans, old), lessons.check) if has_before else None
    own, trained_on = Scores(before, evaluate(partial(_spans, new), lessons.check)), lessons.check is lessons.new
    held_out = list(filter(is_held_out, project_annotations()))
    if set(new.tagger.card.labels).isdisjoint(labels_of(held_out)):
        return Verdict(own, trained_on)
    return judge(old, new, own, trained_on, held_out)


def _spans(advisor: Advisor, text: str) -> list[Span]:
    """Old labels as findings get them, and added ones as the tagger gives them."""
    return spans_read(advisor, text) + advisor.added_spans(text)
