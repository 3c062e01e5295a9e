"""Write a trained network as a model folder."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import save

from hsystem.ner.card import NETWORK, TOKENIZER, WEIGHTS
from hsystem.ner.training.model import TrainableTagger
from hsystem.ner.training.network import Network
from hsystem.ner.training.traceable import PENDING_DOMAIN, Traceable

_ATTENTION_OPSET = 23


def write_model(folder: Path, model: TrainableTagger) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    weights = {name: weight.half().cpu() for name, weight in model.network.state_dict().items()}
    (folder / WEIGHTS).write_bytes(save(weights))
    _write_int8(model.network, folder / NETWORK)
    model.card.model_copy(update={"files": {}}).write(folder)


def _write_int8(network: Network, path: Path) -> None:
    sample = (torch.zeros(1, 8, network.bert.config.hidden_size).half(), torch.tensor([[1, 2, 4]]))
    with TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracing exporter is deprecated, but the new one unrolls the LSTM.
        traced = Path(scratch, NETWORK)
        torch.onnx.export(
            Traceable(network).eval(),
            sample,
            traced,
            input_names=["embeddings", "word_starts"],
            output_names=["emissions", "attributes", "links"],
            dynamic_axes={"embeddings": {1: "pieces"}, "word_starts": {1: "words"}},
            opset_version=20,
            dynamo=False,
        )
        logging.disable(logging.WARNING)  # The quantiser advises a step that this network does not need.
        # Seven-bit weights cannot overflow on processors without VNNI, so all processors agree.
        quantize_dynamic(
            _with_attention(_without_aliases(onnx.load(traced))),
            path,
            op_types_to_quantize=["MatMul", "LSTM"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
        )
        logging.disable(logging.NOTSET)


def _with_attention(traced: onnx.ModelProto) -> onnx.ModelProto:
    """No other operator of this network changed between the traced opset and the first that has Attention."""
    for node in traced.graph.node:
        node.domain = node.domain.removeprefix(PENDING_DOMAIN)
    del traced.opset_import[:]
    traced.opset_import.add(domain="", version=_ATTENTION_OPSET)
    return traced


def _without_aliases(traced: onnx.ModelProto) -> onnx.ModelProto:
    """The tracer puts an Identity before weights that are used again, and the quantiser passes over those."""
    aliases = {node.output[0]: node.input[0] for node in traced.graph.node if node.op_type == "Identity"}
    for node in traced.graph.node:
        node.input[:] = [aliases.get(name, name) for name in node.input]
    return traced
