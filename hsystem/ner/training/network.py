"""BERT-IDCNN-BiLSTM-CRF, with further outputs for each mention's attributes and links."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchcrf import CRF
from transformers import BertModel

from hsystem.core.spans import ATTRIBUTE_OF, ATTRIBUTES, LINKS
from hsystem.ner.card import FULL_HEAD, VALUES, Stage
from hsystem.ner.decoding import OUTSIDE, legal_transitions

_FILTERS, _LSTM_UNITS, _ITERATIONS = 128, 96, 2
_LINK_WIDTH, _FARTHEST, _GATES = 16, 48, ("ih", "hh")
_FORBIDDEN = -1e4
_UNLIKELY = -6.0  # An attribute that is never taught keeps its default.


class Dropout(nn.Dropout):
    """Draws eight random bytes at a time. On a CPU, PyTorch's own draws take a sixth of the training time."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.p:
            return values
        draws = values.new_empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.uint8)
        dropped = round(256 * self.p)
        return values * (draws[: values.numel()].view(values.shape) >= dropped) * (256 / (256 - dropped))


class IDCNN(nn.Module):
    """One block of dilated convolutions, applied repeatedly with the same weights."""

    DILATIONS = (1, 1, 2)

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.block = nn.ModuleList(nn.Conv1d(width, width, 3, padding=d, dilation=d) for d in self.DILATIONS)
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor, mask: Tensor | None) -> Tensor:
        for _ in range(_ITERATIONS):
            words = self.norm(words + self.convolve(words, mask))
        return words

    def convolve(self, words: Tensor, mask: Tensor | None) -> Tensor:
        hidden = words.transpose(1, 2)
        for convolution in self.block:
            hidden = convolution(hidden if mask is None else hidden * mask[:, None]).relu()
        return hidden.transpose(1, 2)


class BiLSTM(nn.Module):
    """Each word with its context on both sides."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width + 2 * _LSTM_UNITS
        self.lstm = nn.LSTM(width, _LSTM_UNITS, batch_first=True, bidirectional=True)

    def forward(self, words: Tensor, mask: Tensor | None) -> Tensor:
        if mask is None:
            return torch.cat([self.lstm(words)[0], words], dim=-1)
        # Each row is reversed up to its padding, since packed sequences train several times slower on a CPU.
        backwards = (mask.sum(1, keepdim=True) - 1 - torch.arange(words.shape[1], device=words.device)) % words.shape[1]
        rows = torch.arange(len(words), device=words.device)[:, None]
        ahead, behind = self._one_way(words, ""), self._one_way(words[rows, backwards], "_reverse")[rows, backwards]
        return torch.cat([ahead, behind, words], dim=-1)

    def _one_way(self, words: Tensor, direction: str) -> Tensor:
        weights = [getattr(self.lstm, f"{kind}_{gate}_l0{direction}") for kind in ("weight", "bias") for gate in _GATES]
        state = words.new_zeros(1, len(words), _LSTM_UNITS)
        return torch.lstm(words, (state, state), weights, True, 1, 0.0, self.training, False, True)[0]


class Pointer(nn.Module):
    """For each kind of link, a score from each word to each other: by what they are, and by how far apart."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ends = nn.Linear(width, 2 * len(LINKS) * _LINK_WIDTH)
        distances = torch.arange(-_FARTHEST, _FARTHEST + 1.0)
        self.nearness = nn.Parameter((-distances.abs().log1p() - (distances >= 0).float()).repeat(len(LINKS), 1))

    def forward(self, words: Tensor) -> Tensor:
        sources, targets = self.ends(words).unflatten(-1, (2, len(LINKS), _LINK_WIDTH)).permute(2, 0, 3, 1, 4)
        scores: Tensor = sources @ targets.transpose(-1, -2) / _LINK_WIDTH**0.5 + self.by_distance(words.shape[1])
        return scores.transpose(1, 2)

    def by_distance(self, count: int) -> Tensor:
        places = torch.arange(count, device=self.nearness.device)
        return self.nearness[:, (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST]


class Outputs(NamedTuple):
    tags: Tensor  # [window, word, tag]
    attributes: Tensor  # [window, word, value]
    links: Tensor  # [window, word, kind, word]

    @property
    def by_attribute(self) -> tuple[Tensor, ...]:
        return tuple(self.attributes.split([len(values) for values in ATTRIBUTES.values()], dim=-1))

    @property
    def beliefs(self) -> Tensor:
        return torch.cat([scores.softmax(-1) for scores in self.by_attribute], dim=-1)


class Network(nn.Module):
    """The paper's other architectures are this one with fewer stages, or with an encoder of no layers."""

    illegal: Tensor

    def __init__(self, bert: BertModel, labels: int, head: Sequence[Stage] = FULL_HEAD) -> None:
        super().__init__()
        self.bert = bert
        bert.set_attn_implementation("eager")  # On windows this short, the fused kind trains slower.
        for name, module in list(bert.named_modules()):
            if isinstance(module, nn.Dropout):
                bert.set_submodule(name, Dropout(module.p))
        self.narrow = nn.Linear(bert.config.hidden_size, _FILTERS)
        self.head, width = nn.ModuleDict(), _FILTERS
        for name in head:
            self.head[name] = stage = IDCNN(width) if name == "idcnn" else BiLSTM(width)
            width = stage.width
        self.dropout = Dropout(0.15)
        self.emissions = nn.Linear(width, 2 * labels + 1)
        self.scope = BiLSTM(width)  # How far a denial or a lead-in reaches is not what tagging needs to know.
        self.attributes = nn.Linear(self.scope.width, len(VALUES))
        self.attributes.weight.data.zero_()
        self.attributes.bias.data = torch.tensor([_UNLIKELY * (value in ATTRIBUTE_OF) for value in VALUES])
        self.links = Pointer(self.scope.width)
        self.crf = CRF(2 * labels + 1, batch_first=True)
        self.register_buffer("illegal", torch.from_numpy(~legal_transitions(labels)), persistent=False)
        self.constrain()

    @torch.no_grad()
    def constrain(self) -> None:
        """Forbid illegal steps, and score a window's edges as decoding does: as if it came after an O."""
        self.crf.transitions.masked_fill_(self.illegal, _FORBIDDEN)
        self.crf.start_transitions.copy_(self.crf.transitions[OUTSIDE])
        self.crf.end_transitions.zero_()

    def freeze_tags(self, count: int) -> None:
        """Keep the output weights of the first tags, so that those of new ones can move fast.

        Their transitions are kept too: rehearsal sees only emissions, and so could not hold them.
        """
        moves = torch.ones_like(self.crf.transitions)
        moves[:count, :count] = 0
        self.crf.transitions.register_hook(lambda slope: slope * moves.to(slope.device))
        for weight in self.emissions.parameters():
            weight.register_hook(lambda slope: torch.cat([torch.zeros_like(slope[:count]), slope[count:]]))

    def forward(
        self, embeddings: Tensor, word_starts: Tensor, piece_mask: Tensor | None = None, word_mask: Tensor | None = None
    ) -> Outputs:
        """A lone, unpadded window needs no masks."""
        words = self.features(embeddings, word_starts, piece_mask, word_mask)
        scoped = self.dropout(self.scope(words, word_mask))
        return Outputs(self.emissions(self.dropout(words)), self.attributes(scoped), self.links(scoped))

    def features(
        self, embeddings: Tensor, word_starts: Tensor, piece_mask: Tensor | None = None, word_mask: Tensor | None = None
    ) -> Tensor:
        """Of each word, by the paper's stages alone."""
        bias = None if piece_mask is None else ~piece_mask[:, None, None] * _FORBIDDEN
        pieces = self.bert.encoder(self.bert.embeddings(inputs_embeds=embeddings), bias).last_hidden_state
        words: Tensor = self.narrow(self.dropout(pieces))
        words = words.gather(1, word_starts[..., None].expand(-1, -1, _FILTERS))
        for stage in self.head.values():
            words = stage(words, word_mask)
        return words

    def read(self, pieces: Tensor, word_starts: Tensor) -> Outputs:
        """A batch of windows. Padding is 0 in both."""
        return self.forward(self.bert.get_input_embeddings()(pieces), word_starts, pieces > 0, word_starts > 0)
