"""The network in the form that onnxruntime runs fastest. It gives what `Network` gives for one unpadded window."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from transformers.models.bert.modeling_bert import BertSelfAttention

from hsystem.ner.training.network import IDCNN, Network, Pointer
from hsystem.ner.windows import MOST_WORDS

# The tracer knows no Attention operator, so it is written under this domain and moved to ONNX's own afterwards.
PENDING_DOMAIN = "hsystem"


class Traceable(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = deepcopy(network).cpu()
        for name, module in list(self.network.named_modules()):
            if faster := _FASTER.get(type(module)):
                self.network.set_submodule(name, faster(module))

    def forward(self, embeddings: Tensor, word_starts: Tensor) -> tuple[Tensor, ...]:
        """`embeddings` are float16, as they are stored: NumPy widens them many times slower than onnxruntime."""
        outputs = self.network(embeddings.float(), word_starts)
        return outputs.tags, outputs.beliefs, outputs.links


class _AttentionOperator(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        by_head = (each.unflatten(-1, (heads, -1)).transpose(1, 2) for each in (query, key, value))
        return nn.functional.scaled_dot_product_attention(*by_head).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        name = f"{PENDING_DOMAIN}::Attention"
        return graph.op(name, query, key, value, q_num_heads_i=heads, kv_num_heads_i=heads).setType(query.type())


class _FusedAttention(nn.Module):
    """One operator in place of two products, a softmax and four transpositions."""

    def __init__(self, attention: BertSelfAttention) -> None:
        super().__init__()
        self.projections = nn.ModuleList([attention.query, attention.key, attention.value])
        self.heads = attention.num_attention_heads

    def forward(self, pieces: Tensor, *_: object, **__: object) -> tuple[Tensor, None]:
        query, key, value = (project(pieces) for project in self.projections)
        return _AttentionOperator.apply(query, key, value, self.heads), None  # type: ignore[no-untyped-call]


class _ConvolutionsAsProducts(IDCNN):
    """onnxruntime has a fast int8 matrix product, and no fast int8 convolution."""

    def __init__(self, idcnn: IDCNN) -> None:
        super().__init__(idcnn.width)
        self.load_state_dict(idcnn.state_dict())
        self.products = nn.ModuleList(nn.Linear(3 * self.width, self.width) for _ in self.block)
        for product, convolution in zip(self.products, self.block, strict=True):
            weight = convolution.get_parameter("weight").transpose(1, 2).flatten(1)
            product.load_state_dict({"weight": weight, "bias": convolution.bias})

    def convolve(self, words: Tensor, mask: Tensor | None) -> Tensor:
        places = torch.arange(words.shape[1])[:, None]
        for product, dilation in zip(self.products, self.DILATIONS, strict=True):
            # The zeros at the end serve both edges, since a negative index counts from there.
            padded = torch.cat([words, torch.zeros(1, dilation, self.width)], dim=1)
            neighbours = padded[:, places + torch.tensor([-dilation, 0, dilation])]
            words = product(neighbours.reshape(1, -1, 3 * self.width)).relu()
        return words


class _TabledPointer(nn.Module):
    """Slices the scores by distance from a table, which is ten times faster than looking each up."""

    forward = Pointer.forward

    def __init__(self, pointer: Pointer) -> None:
        super().__init__()
        self.ends, self.table = pointer.ends, nn.Parameter(pointer.by_distance(MOST_WORDS))

    def by_distance(self, count: int) -> Tensor:
        return self.table[:, :count, :count]


_FASTER: dict[type, type[nn.Module]] = {
    BertSelfAttention: _FusedAttention,
    IDCNN: _ConvolutionsAsProducts,
    Pointer: _TabledPointer,
}
