"""Hold a model to what it knew, while it learns something else."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from random import Random

from torch import Tensor

from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.decoding import OUTSIDE
from hsystem.ner.training.examples import note_batches
from hsystem.ner.training.model import TrainableTagger
from hsystem.ner.training.teaching import Teacher

_WEIGHT = 16.0


class Rehearsal:
    """Replayed notes are scored against the old model's outputs, not their marks.

    Training on the marks again would reshuffle every close call, and cost some labels a few points by chance.
    """

    def __init__(
        self, model: TrainableTagger, old_tags: int, draw: Callable[[Random], Iterable[AnnotatedNote]]
    ) -> None:
        self._model, self._draw, every = model, draw, list(range(model.network.crf.num_tags))
        # Inside tags score high where they cannot occur, and would drown the choice between O and a beginning.
        self._choices = [every, [OUTSIDE, *every[1::2]]]
        self._old = [[tag for tag in choice if tag < old_tags] for choice in self._choices]
        self._teacher = Teacher(deepcopy(model.network), self._old)

    def losses(self, random: Random) -> Iterator[Tensor]:
        """One for each step of training, without end."""
        device = self._model.network.bert.device
        while True:
            for pieces, word_starts, tags, *_ in note_batches(self._draw(random), self._model, random):
                yield self._loss(pieces.to(device), word_starts.to(device), tags.to(device))

    def _loss(self, pieces: Tensor, word_starts: Tensor, tags: Tensor) -> Tensor:
        student = self._model.network
        student.eval().head.train()  # Dropout would be taken for forgetting; but cuDNN's LSTM must be training.
        answers = student.read(pieces, word_starts)
        student.train()
        loss, is_word = _WEIGHT * self._teacher.disagreement(answers, pieces, word_starts), word_starts > 0
        words = answers.tags[is_word & (tags == OUTSIDE)]
        for choice, old in zip(self._choices, self._old, strict=True):  # New tags must not intrude on unmarked words.
            loss = loss + (words[:, choice].logsumexp(-1) - words[:, old].logsumexp(-1)).sum() / is_word.sum()
        return loss
