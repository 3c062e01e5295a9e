"""The paper's seven architectures, trained alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from hsystem.ner.card import FULL_HEAD, Stage
from hsystem.ner.evaluation import Counts, evaluate
from hsystem.ner.training.fitting import Step
from hsystem.ner.training.lessons import Lessons
from hsystem.ner.training.model import FloatTagger
from hsystem.ner.training.run import TrainingOptions, prepare

# Those without BERT keep its table of embeddings, and none of its layers.
ARCHITECTURES: dict[str, tuple[Stage, ...]] = {
    "IDCNN-CRF": ("idcnn",),
    "BiLSTM-CRF": ("bilstm",),
    "BiLSTM-IDCNN-CRF": ("bilstm", "idcnn"),
    "BERT-CRF": (),
    "BERT-IDCNN-CRF": ("idcnn",),
    "BERT-BiLSTM-CRF": ("bilstm",),
    "BERT-IDCNN-BiLSTM-CRF": FULL_HEAD,
}


@dataclass(frozen=True)
class Contender:
    name: str
    best: Counts
    curve: list[float]  # F1 after each epoch.


def compare(lessons: Lessons, recipe: TrainingOptions, report: Callable[[str, Step], None]) -> Iterator[Contender]:
    for name, head in ARCHITECTURES.items():
        layers = recipe.layers if name.startswith("BERT") else 0
        model, fitting = prepare(lessons, replace(recipe, head=head, layers=layers))
        fitting.run(partial(report, name))
        yield Contender(name, evaluate(FloatTagger(model).tag, lessons.check).total, fitting.scores)
