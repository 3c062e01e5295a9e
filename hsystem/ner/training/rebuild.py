"""Build a model from the project's annotations and a public backbone."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import torch

from hsystem.ner.annotations import AnnotatedNote, is_held_out
from hsystem.ner.card import ModelCard
from hsystem.ner.evaluation import span_scores
from hsystem.ner.tagger import Tagger
from hsystem.ner.training.augmentation import Augmenter
from hsystem.ner.training.backbone import compact_encoder
from hsystem.ner.training.export import write_card, write_model
from hsystem.ner.training.fitting import fit
from hsystem.ner.training.network import Network

BACKBONE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Recipe:
    layers: int = 4
    feed_forward: int = 768
    epochs: int = 16
    seed: int = 0


def rebuild(
    folder: Path,
    notes: Sequence[AnnotatedNote],
    names: Mapping[str, Sequence[str]],
    recipe: Recipe,
    backbone: str = BACKBONE,
) -> Iterator[dict[str, float]]:
    """After each epoch, write a usable model to `folder` and yield its loss and its int8 scores on held-out notes."""
    torch.manual_seed(recipe.seed)
    random = Random(recipe.seed)
    training = [note for note in notes if not is_held_out(note)]
    held_out = [note for note in notes if is_held_out(note)]
    labels = sorted({span.label for note in notes for span in note.spans})
    texts = [note.text for note in training] + [" ".join(label_names) for label_names in names.values()]
    encoder, tokenizer = compact_encoder(backbone, texts, recipe.layers, recipe.feed_forward)
    network = Network(encoder, len(labels))
    card = ModelCard(
        labels=labels,
        backbone=backbone,
        bert={key: value for key, value in encoder.config.to_diff_dict().items() if not key.startswith("_")},
        data_sha256=hashlib.sha256(repr([(note.text, note.spans) for note in notes]).encode()).hexdigest(),
        training=asdict(recipe) | {"notes": len(training), "held_out_notes": len(held_out)},
    )
    rewrite = Augmenter(training, names, random).rewrite
    for loss in fit(network, tokenizer, labels, training, rewrite, recipe.epochs, random):
        write_model(folder, network, tokenizer, card)
        scores = span_scores(Tagger(folder).tag, held_out)
        write_card(folder, card.model_copy(update={"held_out": scores}))
        yield {"loss": round(loss, 4)} | scores
