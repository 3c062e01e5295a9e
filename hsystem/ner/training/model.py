"""A trainable model: new from a backbone, or opened from a model folder."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import BertModel

from hsystem.core.folding import fold
from hsystem.ner.card import EMBEDDINGS, FULL_HEAD, TOKENIZER, VALUES, WEIGHTS, ModelCard, Stage
from hsystem.ner.decoding import OUTSIDE
from hsystem.ner.tagger import Scores, WindowTagger
from hsystem.ner.training.backbone import build_encoder, build_tokenizer, cut_encoder, public_encoder
from hsystem.ner.training.network import Network
from hsystem.ner.windows import UNKNOWN

_NEW_TAG_HANDICAP = 7.0


@dataclass(frozen=True)
class TrainableTagger:
    network: Network
    tokenizer: Tokenizer
    card: ModelCard


class FloatTagger(WindowTagger):
    """Tags with the network as it stands, before export."""

    def __init__(self, model: TrainableTagger) -> None:
        super().__init__(model.card, model.tokenizer, model.network.crf.transitions.numpy(force=True))
        self._network = model.network.eval()

    @torch.inference_mode()
    def _run(self, pieces: list[int], word_starts: list[int]) -> Scores:
        ids, starts = (torch.tensor([row], device=self._network.bert.device) for row in (pieces, word_starts))
        outputs = self._network(self._network.bert.get_input_embeddings()(ids), starts)
        return [scores[0].numpy(force=True) for scores in (outputs.tags, outputs.beliefs, outputs.links)]


def new_model(
    backbone: str,
    texts: Sequence[str],
    labels: list[str],
    layers: int | None = None,
    feed_forward: int | None = None,
    head: tuple[Stage, ...] = FULL_HEAD,
) -> TrainableTagger:
    source, tokenizer = public_encoder(backbone, texts)
    encoder = cut_encoder(source, tokenizer, texts, layers, feed_forward)
    name = Path(backbone).name if Path(backbone).is_dir() else backbone
    card = ModelCard(labels=labels, backbone=name, bert=_settings(encoder), head=head)
    return TrainableTagger(Network(encoder, len(labels), head), tokenizer, card)


def student_of(
    teacher: TrainableTagger, texts: Sequence[str], layers: int | None, feed_forward: int | None
) -> TrainableTagger:
    """The teacher with a smaller encoder."""
    network = deepcopy(teacher.network)
    network.bert = cut_encoder(network.bert, teacher.tokenizer, texts, layers, feed_forward)
    return TrainableTagger(
        network, teacher.tokenizer, teacher.card.model_copy(update={"bert": _settings(network.bert)})
    )


def _settings(encoder: BertModel) -> dict[str, object]:
    return {key: value for key, value in encoder.config.to_diff_dict().items() if not key.startswith("_")}


def open_model(folder: Path, texts: Sequence[str] = (), labels: Sequence[str] = ()) -> TrainableTagger:
    """New labels and new characters go after the old ones, so every learned weight keeps its meaning."""
    card, weights = ModelCard.read(folder), load_file(folder / WEIGHTS)
    known = Tokenizer.from_file(str(folder / TOKENIZER)).get_vocab()
    characters = sorted({character for text in texts for character in fold(text) if not character.isspace()})
    tokenizer = build_tokenizer([*sorted(known, key=known.__getitem__), *characters])
    old = card
    card = card.model_copy(
        update={
            "labels": list(dict.fromkeys([*card.labels, *labels])),
            "format_version": 2,
            "assertions": [],
            "bert": card.bert | {"vocab_size": tokenizer.get_vocab_size()},
        }
    )
    network = Network(build_encoder(card.bert), len(card.labels), card.head)
    grown = network.state_dict()
    grown[EMBEDDINGS][:] = weights[EMBEDDINGS][UNKNOWN]
    # A new tag starts a little below O. From random weights it would take a few notes too long to catch up.
    grown["emissions.weight"][:] = weights["emissions.weight"][OUTSIDE]
    grown["emissions.bias"][:] = weights["emissions.bias"][OUTSIDE] - _NEW_TAG_HANDICAP
    if old.format_version == 1:
        _start_from_assertions(grown, weights.pop("assertions.weight"), weights.pop("assertions.bias"), old)
    for name, weight in weights.items():
        grown[name][tuple(map(slice, weight.shape))] = weight
    network.constrain()
    return TrainableTagger(network, tokenizer, card)


def _start_from_assertions(
    grown: dict[str, torch.Tensor], weight: torch.Tensor, bias: torch.Tensor, card: ModelCard
) -> None:
    """A version 1 model has one output for all attributes. Each value starts from its odds against `present`."""
    for row, assertion in enumerate(card.assertions):
        for value in assertion.attributes("DRUG") | assertion.attributes("SIGN"):
            grown["attributes.weight"][VALUES.index(value), -weight.shape[1] :] = weight[row] - weight[0]
            grown["attributes.bias"][VALUES.index(value)] = bias[row] - bias[0]
