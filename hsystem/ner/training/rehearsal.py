"""Hold a model to what it knew, while it learns something else."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import kl_div

from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.training.examples import note_batches
from hsystem.ner.training.model import Model

_TEMPERATURE, _WEIGHT = 2.0, 16.0


class Rehearsal:
    """Replayed notes are scored against the old model's outputs, not their marks.

    Training on the marks again would reshuffle every close call, and cost some labels a few points by chance.
    """

    def __init__(self, model: Model, old_tags: int, draw: Callable[[Random], Iterable[AnnotatedNote]]) -> None:
        self._model, self._old_tags, self._draw = model, old_tags, draw
        self._teacher = deepcopy(model.network).eval()

    def losses(self, random: Random) -> Iterator[Tensor]:
        """One for each step of training, without end."""
        device = self._model.network.bert.device
        self._teacher.to(device)
        while True:
            for pieces, word_starts, *_ in note_batches(self._draw(random), self._model, random):
                yield self._loss(pieces.to(device), word_starts.to(device))

    def _loss(self, pieces: Tensor, word_starts: Tensor) -> Tensor:
        student, old = self._model.network, slice(self._old_tags)
        with torch.no_grad():
            old_tags, old_assertions = self._teacher.read(pieces, word_starts)
        student.eval().head.train()  # Dropout would be taken for forgetting; but cuDNN's LSTM must be training.
        tags, assertions = student.read(pieces, word_starts)
        student.train()
        forgetting = _divergence(tags[..., old], old_tags[..., old]) + _divergence(assertions, old_assertions)
        new_tags_intruding = tags.logsumexp(-1) - tags[..., old].logsumexp(-1)
        return (_WEIGHT * forgetting + new_tags_intruding)[word_starts > 0].mean()


def _divergence(answered: Tensor, taught: Tensor) -> Tensor:
    answered, taught = (answered / _TEMPERATURE).log_softmax(-1), (taught / _TEMPERATURE).softmax(-1)
    return kl_div(answered, taught, reduction="none").sum(-1)
