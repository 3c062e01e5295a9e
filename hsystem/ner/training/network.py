"""BERT-IDCNN-BiLSTM-CRF, with a second output that says what the note asserts of each word."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torchcrf import CRF
from transformers import BertModel

from hsystem.core.spans import Assertion
from hsystem.ner.decoding import OUTSIDE, legal_transitions

UNMARKED = -100  # A word with no assertion to learn.
_FILTERS, _LSTM_UNITS, _DILATIONS, _ITERATIONS = 128, 96, (1, 1, 2), 2
_FORBIDDEN = -1e4


class IDCNN(nn.Module):
    """One block of dilated convolutions, applied repeatedly with the same weights."""

    def __init__(self) -> None:
        super().__init__()
        self.block = nn.ModuleList(nn.Conv1d(_FILTERS, _FILTERS, 3, padding=d, dilation=d) for d in _DILATIONS)
        self.norm = nn.LayerNorm(_FILTERS)

    def forward(self, words: Tensor, mask: Tensor | None) -> Tensor:
        for _ in range(_ITERATIONS):
            hidden = words.transpose(1, 2)
            for convolution in self.block:
                hidden = convolution(hidden if mask is None else hidden * mask[:, None]).relu()
            words = self.norm(words + hidden.transpose(1, 2))
        return words


class Network(nn.Module):
    def __init__(self, bert: BertModel, labels: int) -> None:
        super().__init__()
        self.bert = bert
        self.narrow = nn.Linear(bert.config.hidden_size, _FILTERS)
        self.idcnn = IDCNN()
        self.bilstm = nn.LSTM(_FILTERS, _LSTM_UNITS, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(0.15)
        self.emissions = nn.Linear(2 * _LSTM_UNITS + _FILTERS, 2 * labels + 1)
        self.assertions = nn.Linear(2 * _LSTM_UNITS + _FILTERS, len(Assertion))
        self.crf = CRF(2 * labels + 1, batch_first=True)
        self._illegal = torch.from_numpy(~legal_transitions(labels))
        self.constrain()

    @torch.no_grad()
    def constrain(self) -> None:
        """Forbid illegal steps, and score a window's edges as decoding does: as if it came after an O."""
        self.crf.transitions.masked_fill_(self._illegal, _FORBIDDEN)
        self.crf.start_transitions.copy_(self.crf.transitions[OUTSIDE])
        self.crf.end_transitions.zero_()

    def forward(
        self, embeddings: Tensor, word_starts: Tensor, piece_mask: Tensor | None = None, word_mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Tag and assertion scores for each word. A lone, unpadded window needs no masks."""
        bias = None if piece_mask is None else ~piece_mask[:, None, None] * _FORBIDDEN
        pieces = self.bert.encoder(self.bert.embeddings(inputs_embeds=embeddings), bias).last_hidden_state
        words = self.narrow(self.dropout(pieces))
        words = self.idcnn(words.gather(1, word_starts[..., None].expand(-1, -1, _FILTERS)), word_mask)
        if word_mask is None:
            context, _ = self.bilstm(words)
        else:
            packed = pack_padded_sequence(words, word_mask.sum(1), batch_first=True, enforce_sorted=False)
            context, _ = pad_packed_sequence(self.bilstm(packed)[0], batch_first=True)
        features = self.dropout(torch.cat([context, words], dim=-1))
        return self.emissions(features), self.assertions(features)

    def loss(self, pieces: Tensor, word_starts: Tensor, tags: Tensor, assertions: Tensor) -> Tensor:
        """Per word. Padding is 0 in `pieces` and `word_starts`."""
        word_mask = word_starts > 0
        emissions, asserted = self(self.bert.get_input_embeddings()(pieces), word_starts, pieces > 0, word_mask)
        tagging: Tensor = -self.crf(emissions, tags, word_mask, reduction="sum")
        asserting = nn.functional.cross_entropy(
            asserted.flatten(0, 1), assertions.flatten(), ignore_index=UNMARKED, reduction="sum"
        )
        return (tagging + 0.5 * asserting) / word_mask.sum()
