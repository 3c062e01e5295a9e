"""A saved model: its calibrated risk, its reasons, and when it declines."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from safetensors.numpy import load

from hsystem.core.errors import ModelError
from hsystem.core.networks import open_network
from hsystem.core.tables.names import shown
from hsystem.risk.evaluation.estimates import Floats
from hsystem.risk.model.card import ARRAYS, CARD, NETWORK, RiskCard
from hsystem.risk.model.encoding import Encoder, owners_of, untransformed
from hsystem.risk.model.shapley import ShapExplainer

MOST_IMPUTED = 0.4  # Of the model's importance. Our convention.


def margin(scores: Floats, smoothing: float | None) -> Floats:
    if smoothing is None:
        return scores
    probability = scores.clip(0, 1)
    return np.asarray(np.log((probability + smoothing) / (1 - probability + smoothing)))


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _with_units(card: RiskCard, folder: Path) -> RiskCard:
    """Version 1 kept the unit that it had inferred for a column only in a warning."""
    if card.format_version == 1:
        with suppress(OSError, ValueError, KeyError, TypeError):
            warnings = "\n".join(json.loads((folder / "metrics.json").read_bytes())["warnings"])
            units = dict(re.findall(r"(?m)^(.*) names no unit, and its values show it to be (\w+)", warnings))
            inputs = tuple(one.model_copy(update={"unit": units.get(shown(one.name), "")}) for one in card.inputs)
            return card.model_copy(update={"inputs": inputs})
    return card


class RiskModel:
    """Safe to share between threads. `values` have a column for each of the card's inputs, and NaN where unknown."""

    def __init__(self, card: RiskCard, network: bytes, arrays: bytes, name: str = "model", saved: bytes = b"") -> None:
        """`saved` is the card as its file has it, so that a model keeps its digest when cards gain fields."""
        self.card, self.name = card, name
        self.files = {CARD: saved or card.model_dump_json(indent=1).encode(), NETWORK: network, ARRAYS: arrays}
        self.digest = digest(self.files[CARD])[:12]
        self._session = open_network(network)
        self._feed, self._fetch = self._session.get_inputs()[0].name, self._session.get_outputs()[-1].name
        tensors = load(arrays)
        reference = tensors.pop("reference")
        self._encoder = Encoder(**untransformed(len(tensors["mean"])) | tensors)
        self._explainer = ShapExplainer(self._risk, reference, owners_of(card.inputs))
        self.baseline = self._explainer.baseline

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        folder = Path(folder)
        for name in (CARD, NETWORK, ARRAYS):
            if not (folder / name).is_file():
                raise ModelError(f"{folder} is not a model from `hsystem risk train`: it has no {name}")
        saved = (folder / CARD).read_bytes().replace(b"\r\n", b"\n")
        try:
            card = RiskCard.model_validate_json(saved)
        except ValidationError:
            raise ModelError(f"{folder / CARD} is damaged, or was written by a newer hsystem") from None
        network, arrays = (folder / NETWORK).read_bytes(), (folder / ARRAYS).read_bytes()
        if digest(network, arrays) != card.weights_sha256:
            raise ModelError(f"{folder} is damaged: {NETWORK} or {ARRAYS} is not the one that was trained")
        try:
            return cls(_with_units(card, folder), network, arrays, folder.resolve().name, saved)
        except (IndexError, ValueError):
            raise ModelError(f"{folder / CARD} is damaged: its inputs are not those that were trained") from None

    def with_card(self, **changes: object) -> Self:
        """The same weights under a changed card, and so a new digest."""
        return type(self)(self.card.model_copy(update=changes), self.files[NETWORK], self.files[ARRAYS])

    def risks(self, values: Floats) -> Floats:
        """The calibrated probability of `card.outcome`, for every row, even one that should be declined."""
        return self._risk(self._encoder.encode(values, self.card.inputs))

    def explain(self, values: Floats) -> Floats:
        """SHAP values, which add up with `baseline` to each row's risk."""
        return np.array([self._explainer.values(row) for row in self._encoder.encode(values, self.card.inputs)])

    def outside(self, values: Floats) -> NDArray[np.bool_]:
        """The cells beyond the training range."""
        low, high = np.array([(one.low, one.high) for one in self.card.inputs]).T
        return np.asarray((values < low) | (values > high))

    def too_incomplete(self, values: Floats) -> NDArray[np.bool_]:
        return np.asarray(np.isnan(values) @ np.array([one.importance for one in self.card.inputs]) > MOST_IMPUTED)

    def _risk(self, coded: Floats) -> Floats:
        # In parts, because the nearest-neighbour classifier holds every distance at once.
        parts = np.split(coded.astype(np.float32), range(4096, len(coded), 4096))
        scores = np.concatenate([self._session.run([self._fetch], {self._feed: part})[0][:, -1] for part in parts])
        line = self.card.recalibration
        log_odds = line.intercept + line.slope * margin(scores.astype(float), line.smoothing)
        return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))
