"""The training loop, with early stopping and a checkpoint after each epoch."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.training.examples import Batch, note_batches
from hsystem.ner.training.loss import marking_loss
from hsystem.ner.training.model import FloatTagger, TrainableTagger
from hsystem.ner.training.rehearsal import Rehearsal
from hsystem.ner.training.teaching import Teacher

_WARM_UP, _TEACHING_WEIGHT = 0.04, 4.0


@dataclass(frozen=True)
class Schedule:
    epochs: int
    encoder_rate: float
    head_rate: float
    output_rate: float
    seed: int
    batch_pieces: int
    half_precision: bool
    margin: float  # The lead over other tags that a marked one is taught to have.

    @property
    def patience(self) -> int:
        """A long run gains most at its end, when the steps are small."""
        return max(5, self.epochs // 2)


@dataclass(frozen=True)
class Step:
    epoch: int
    done: float  # Of the whole schedule, 0 to 1.
    loss: float
    score: float | None = None  # At the end of an epoch.


class Fitting:
    """`draw` gives an epoch's notes; `judge` scores the tagger, and the best epoch's weights are kept."""

    def __init__(
        self,
        model: TrainableTagger,
        schedule: Schedule,
        draw: Callable[[Random], Iterable[AnnotatedNote]],
        judge: Callable[[FloatTagger], float],
        rehearsal: Rehearsal | None = None,
        teacher: Teacher | None = None,
    ) -> None:
        self._rehearsal, self._teacher = rehearsal, teacher
        self._model, self._schedule, self._draw, self._judge = model, schedule, draw, judge
        self._network = model.network.to("cuda" if torch.cuda.is_available() else "cpu")
        encoder, output = self._network.bert.parameters(), self._network.emissions.parameters()
        head = [w for name, w in self._network.named_parameters() if not name.startswith(("bert.", "emissions."))]
        groups: list[dict[str, object]] = [{"params": encoder}, {"params": head}, {"params": output, "weight_decay": 0}]
        self._optimiser = torch.optim.AdamW(groups, fused=True)
        self._best: dict[str, torch.Tensor] = {}
        self.scores: list[float] = []

    def run(self, report: Callable[[Step], None], checkpoint: Path | None = None) -> None:
        """Resumes from `checkpoint` if it exists. Each epoch has its own seed, so resuming changes nothing."""
        if checkpoint and checkpoint.exists():
            self._restore(checkpoint)
        while len(self.scores) < self._schedule.epochs and not self._has_stalled():
            loss = self._train_epoch(len(self.scores), report)
            self.scores.append(self._judge(FloatTagger(self._model)))
            if self.scores[-1] == max(self.scores):
                self._best = {name: weight.clone() for name, weight in self._network.state_dict().items()}
            if checkpoint:
                self._save(checkpoint)
            report(Step(len(self.scores), len(self.scores) / self._schedule.epochs, loss, self.scores[-1]))
        self._network.load_state_dict(self._best)

    def _has_stalled(self) -> bool:
        """Scores of zero are a network that has not begun to learn."""
        before, lately = self.scores[: -self._schedule.patience], self.scores[-self._schedule.patience :]
        return any(before) and max(lately) <= max(before)

    def _train_epoch(self, epoch: int, report: Callable[[Step], None]) -> float:
        model, network, schedule = self._model, self._network.train(), self._schedule
        random = Random(f"{schedule.seed}/{epoch}")
        torch.manual_seed(random.getrandbits(32))
        steps, total = note_batches(self._draw(random), model, random, schedule.batch_pieces), 0.0
        rehearsed = self._rehearsal.losses(random) if self._rehearsal else None
        for step, batch in enumerate(steps):
            done = (epoch + (step + 0.5) / len(steps)) / schedule.epochs
            rates = (schedule.encoder_rate, schedule.head_rate, schedule.output_rate)
            for group, rate in zip(self._optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            self._optimiser.zero_grad()
            loss = self._backward(Batch(*(tensor.to(network.bert.device) for tensor in batch)))
            if rehearsed:
                next(rehearsed).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            self._optimiser.step()
            network.constrain()
            total += loss.item()
            report(Step(epoch + 1, done, total / (step + 1)))
        return total / len(steps)

    def _backward(self, batch: Batch) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._schedule.half_precision):
            answers = self._network.read(batch.pieces, batch.word_starts)
        loss = marking_loss(self._network, answers, batch, self._model.card.labels, self._schedule.margin)
        if self._teacher:
            loss = loss + _TEACHING_WEIGHT * self._teacher.disagreement(answers, batch.pieces, batch.word_starts)
        loss.backward()
        return loss

    def _save(self, checkpoint: Path) -> None:
        groups = {"now": self._network.state_dict(), "best": self._best, **self._optimiser.state_dict()["state"]}
        tensors = {f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()}
        save_file(tensors, unfinished := checkpoint.with_suffix(".part"), {"scores": json.dumps(self.scores)})
        unfinished.replace(checkpoint)

    def _restore(self, checkpoint: Path) -> None:
        groups: dict[str, dict[str, torch.Tensor]] = {}
        with safe_open(checkpoint, "pt") as saved:
            self.scores = json.loads(saved.metadata()["scores"])
            for key in saved.keys():  # noqa: SIM118
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = saved.get_tensor(key)
        self._network.load_state_dict(groups.pop("now"))
        self._best = groups.pop("best")
        moments = {int(number): state for number, state in groups.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
