"""The files of a model folder, and the card that describes them."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from hsystem.core.errors import ModelError
from hsystem.core.spans import Assertion

CARD, TOKENIZER, WEIGHTS, NETWORK = "model.json", "tokenizer.json", "weights.safetensors", "network.onnx"
# Read from the weights at run time, so that the largest table is stored once.
EMBEDDINGS, TRANSITIONS = "bert.embeddings.word_embeddings.weight", "crf.transitions"


class ModelCard(BaseModel, frozen=True):
    format_version: Literal[1] = 1
    labels: list[str]
    assertions: list[Assertion] = list(Assertion)
    backbone: str
    bert: dict[str, Any]
    data_sha256: str
    training: dict[str, int | float]
    held_out: dict[str, float] = {}

    @classmethod
    def read(cls, folder: Path) -> "ModelCard":
        for name in (CARD, TOKENIZER, WEIGHTS, NETWORK):
            if not (folder / name).is_file():
                raise ModelError(f"{folder} is not a model folder: it has no {name}")
        try:
            return cls.model_validate_json((folder / CARD).read_bytes())
        except ValidationError:
            raise ModelError(f"{folder / CARD} is damaged, or was written by a newer hsystem") from None
