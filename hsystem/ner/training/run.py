"""One training run, from annotated notes to a model folder."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import torch

from hsystem.core.errors import InputError
from hsystem.core.resources import MODEL, VERSION
from hsystem.core.spans import LINKS, Span
from hsystem.kg.vectors import VECTORS
from hsystem.ner.card import BASE, BATCH_PIECES, CARD, FULL_HEAD, MODEL_FILES, ModelCard, Stage
from hsystem.ner.evaluation import evaluate, labels_of, summaries
from hsystem.ner.integrity import seal
from hsystem.ner.tagger import Tagger
from hsystem.ner.training.export import write_model
from hsystem.ner.training.fitting import Fitting, Schedule, Step
from hsystem.ner.training.lessons import Lessons
from hsystem.ner.training.model import TrainableTagger, new_model, open_model, student_of
from hsystem.ner.training.rehearsal import Rehearsal
from hsystem.ner.training.teaching import Teacher

_HEAD_RATE, _NEW_TAG_RATE = 2e-3, 2e-2
_GENTLE = 0.6  # The share of the learning rates with which a trained model continues.
_MARGIN = 4.0  # A correction must then win clearly, or findings would take it for chance.


@dataclass(frozen=True)
class TrainingOptions:
    start: str = str(MODEL)  # A model folder, or a BERT by name or folder.
    layers: int | None = None
    feed_forward: int | None = None
    head: tuple[Stage, ...] = FULL_HEAD
    epochs: int = 10
    seed: int = 0
    batch_pieces: int = BATCH_PIECES
    whole: bool = False  # The notes are all that a trained tagger should know, so nothing holds it to its old answers.
    half_precision: bool = False

    @classmethod
    def from_backbone(
        cls, name: str | None, layers: int | None, feed_forward: int | None, epochs: int, seed: int
    ) -> "TrainingOptions":
        """With no name, the shipped model's backbone, cut as it was."""
        if name is None:
            card = ModelCard.read(MODEL)
            name, layers = card.backbone, layers or card.bert["num_hidden_layers"]
            feed_forward = feed_forward or card.bert["intermediate_size"]
        recipe = cls(name, layers, feed_forward, epochs=epochs, seed=seed)
        if recipe.starts_from_a_tagger:
            raise InputError(f"{name} is a trained tagger; this needs a BERT")
        return recipe

    @property
    def starts_from_a_tagger(self) -> bool:
        return Path(self.start, CARD).is_file()

    @property
    def distils(self) -> bool:
        return self.starts_from_a_tagger and bool(self.layers or self.feed_forward)

    @property
    def continues(self) -> bool:
        return self.starts_from_a_tagger and not (self.distils or self.whole)


def prepare(lessons: Lessons, recipe: TrainingOptions) -> tuple[TrainableTagger, Fitting]:
    if not (labels := labels_of(lessons.new)):
        raise InputError("the notes hold no spans to learn from")
    torch.manual_seed(recipe.seed)
    teacher = None
    if recipe.distils:
        whole = open_model(Path(recipe.start))
        if set(labels) != set(whole.card.labels):
            raise InputError("--layers and --feed-forward shrink a tagger only on notes that mark all its labels alone")
        model, teacher = student_of(whole, lessons.texts, recipe.layers, recipe.feed_forward), Teacher(whole.network)
    elif recipe.starts_from_a_tagger:
        model = open_model(Path(recipe.start), [note.text for note in lessons.new], labels)
    else:
        model = new_model(recipe.start, lessons.texts, labels, recipe.layers, recipe.feed_forward, recipe.head)
    taught = {link.kind for note in lessons.new for span in note.spans for link in span.links}
    if taught == LINKS.keys() and not recipe.continues:  # Its base would have none to give.
        model = replace(model, card=model.card.model_copy(update={"links": list(LINKS)}))
    config, pieces, rehearsal = model.network.bert.config, list(model.tokenizer.get_vocab()), None
    # A deep or wide encoder needs smaller steps: 2.5e-4 at 4 x 384, 4e-5 for BERT-base.
    encoder_rate = min(0.384 / max(config.hidden_size * config.num_hidden_layers, 1), 1e-3)
    rates = (encoder_rate, _HEAD_RATE, _HEAD_RATE)
    margin = _MARGIN if recipe.continues else 0.0
    if recipe.continues:
        old_tags = 2 * len(ModelCard.read(Path(recipe.start)).labels) + 1
        rates = (_GENTLE * encoder_rate, _GENTLE * _HEAD_RATE, _NEW_TAG_RATE)
        rehearsal = Rehearsal(model, old_tags, partial(lessons.draw_replay, pieces)) if lessons.replay else None
        model.network.freeze_tags(old_tags)
    schedule = Schedule(recipe.epochs, *rates, recipe.seed, recipe.batch_pieces, recipe.half_precision, margin)
    return model, Fitting(model, schedule, partial(lessons.draw, pieces), lessons.judge, rehearsal, teacher)


def train(lessons: Lessons, recipe: TrainingOptions, work: Path, report: Callable[[Step], None]) -> Path:
    """Returns the tagger's folder, which lies in `work` beside the checkpoint that a second call resumes from."""
    origin, folder = Path(recipe.start), work / "model"
    start = ModelCard.read(origin) if recipe.starts_from_a_tagger else None
    data = _digest([(note.text, list(map(_marks, note.spans))) for note in lessons.new])
    taught = sorted({*start.taught, *labels_of(lessons.new)}) if start and recipe.continues else []
    lessons = lessons.remembering(Tagger(origin)) if recipe.continues else lessons
    model, fitting = prepare(lessons, recipe)

    work.mkdir(parents=True, exist_ok=True)
    fitting.run(report, work / f"{_digest((VERSION, data, asdict(recipe), start))[:16]}.safetensors")
    facts = {"notes": len(lessons.new), "epochs": len(fitting.scores), "seed": recipe.seed}
    card = model.card.model_copy(update={"data_sha256": data, "training": facts, "taught": taught})
    shutil.rmtree(folder, ignore_errors=True)
    write_model(folder, replace(model, card=card))
    shutil.copyfile((origin if (origin / VECTORS).is_file() else MODEL) / VECTORS, folder / VECTORS)
    if start and taught:
        _copy_tagger(origin / BASE if start.taught else origin, folder / BASE)

    after = evaluate(Tagger(folder).tag, lessons.check)
    scores = {
        "scores": {"all": after.total.summary()} | summaries(after.by_label),
        "attribute_scores": summaries(after.by_attribute),
        "link_scores": summaries(after.by_link),
    }
    card.model_copy(update=scores).write(folder)
    seal(folder)
    return folder


def _copy_tagger(source: Path, target: Path) -> None:
    target.mkdir()
    for name in MODEL_FILES:
        shutil.copyfile(source / name, target / name)
    seal(target)


def _marks(span: Span) -> tuple[object, ...]:
    """In an order that is the same in every process, as a set's is not."""
    return span.start, span.end, span.label, sorted(span.attributes or ()), span.links


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
