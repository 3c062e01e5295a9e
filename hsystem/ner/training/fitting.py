"""The training loop."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import torch
from tokenizers import Tokenizer

from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.training.examples import batches, examples
from hsystem.ner.training.network import Network

_ENCODER_RATE, _HEAD_RATE, _WARM_UP = 2.5e-4, 2e-3, 0.04


def fit(
    network: Network,
    tokenizer: Tokenizer,
    labels: Sequence[str],
    notes: Sequence[AnnotatedNote],
    rewrite: Callable[[AnnotatedNote], AnnotatedNote],
    epochs: int,
    random: Random,
) -> Iterator[float]:
    """Train on freshly rewritten notes each epoch, and yield the epoch's mean loss."""
    head = [weight for name, weight in network.named_parameters() if not name.startswith("bert.")]
    optimiser = torch.optim.AdamW([{"params": network.bert.parameters()}, {"params": head}], fused=True)
    for epoch in range(epochs):
        network.train()
        found = (example for note in notes for example in examples(rewrite(note), tokenizer, labels, random))
        steps, total = batches(found, random), 0.0
        for step, batch in enumerate(steps):
            progress = (epoch + (step + 0.5) / len(steps)) / epochs
            for group, rate in zip(optimiser.param_groups, (_ENCODER_RATE, _HEAD_RATE), strict=True):
                group["lr"] = rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
            loss = network.loss(*batch)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            network.constrain()
            total += loss.item()
        yield total / len(steps)
