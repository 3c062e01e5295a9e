"""An encoder and its tokenizer, cut from a public BERT."""

import re
from collections.abc import Sequence
from itertools import islice
from string import ascii_lowercase, digits, punctuation

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoConfig, AutoTokenizer, BertConfig, BertModel, logging

from hsystem.core.errors import ModelError
from hsystem.core.folding import fold, is_han
from hsystem.ner.windows import LINE_BREAK, PADDING, SPECIAL_PIECES, UNKNOWN, WORD, Words, network_input, windows

_COMMON_PIECES = 11_000


def public_encoder(name: str, texts: Sequence[str]) -> tuple[BertModel, Tokenizer]:
    """The backbone, with a vocabulary that suits folded text."""
    logging.set_verbosity_error()  # It would list every layer that is left out.
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type != "bert":
            raise ModelError(f"{name} is not a BERT")
        source = BertModel.from_pretrained(
            name, config=config, add_pooling_layer=False, use_safetensors=True, dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise ModelError(f"{name} is no model folder, and no BERT with safetensors weights has that name") from error
    rows = _piece_rows(name)
    tokenizer = build_tokenizer(_vocabulary(rows, texts))

    table = source.embeddings.word_embeddings.weight.detach()
    vectors = torch.normal(table.mean(0).expand(tokenizer.get_vocab_size(), -1), table.std(0))
    for piece, index in tokenizer.get_vocab().items():
        if (row := rows.get(piece, rows.get(piece.removeprefix("##")))) is not None:
            vectors[index] = table[row]
    source.set_input_embeddings(torch.nn.Embedding.from_pretrained(vectors))
    # Attention dropout costs a fifth of the training time on a CPU.
    source.config.update({"vocab_size": len(vectors), "pad_token_id": PADDING, "attention_probs_dropout_prob": 0.0})
    return source, tokenizer


def cut_encoder(
    source: BertModel, tokenizer: Tokenizer, texts: Sequence[str], layers: int | None, feed_forward: int | None
) -> BertModel:
    """A copy of its first layers, with narrower feed-forward layers."""
    config, whole = source.config.to_diff_dict(), source.state_dict()
    if layers is not None:
        config["num_hidden_layers"] = min(layers, source.config.num_hidden_layers)
    encoder = build_encoder(config)
    encoder.load_state_dict({name: whole[name] for name in encoder.state_dict()})
    if feed_forward and feed_forward < source.config.intermediate_size:
        weights = encoder.state_dict() | _strongest_neurons(encoder.eval(), tokenizer, texts, feed_forward)
        encoder = build_encoder(config | {"intermediate_size": feed_forward})
        encoder.load_state_dict(weights)
    return encoder


def build_encoder(config: dict[str, object]) -> BertModel:
    return BertModel(BertConfig.from_dict(config), add_pooling_layer=False)


def _piece_rows(name: str) -> dict[str, int]:
    """The backbone's pieces in WordPiece spelling, commonest first, each with its row of the embedding table."""
    source = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    rows = dict(sorted(source.get_vocab().items(), key=lambda entry: entry[1]))
    if "▁" in rows:  # SentencePiece marks the start of a word, not its continuation.
        spelled = {}
        for piece, row in rows.items():
            if len(piece) == 1 and not (piece.isascii() and piece.isalnum()):
                spelled[piece] = row
            else:
                spelled.setdefault(piece[1:] if piece.startswith("▁") else "##" + piece, row)
        rows = spelled
    # Notes are read in lower case, so a word known only with a capital lends its row.
    rows |= {piece.lower(): row for piece, row in rows.items() if piece.isascii() and piece.lower() not in rows}
    special = source.unk_token_id, source.cls_token_id, source.sep_token_id
    return rows | dict(zip(SPECIAL_PIECES[1:], special, strict=True))


def _vocabulary(rows: dict[str, int], texts: Sequence[str]) -> list[str]:
    """Common pieces, plus all that the texts need. Numbers are spelled digit by digit, so that none is rare."""
    usable = [
        piece
        for piece in rows
        if re.fullmatch("(##)?[a-z]+", piece) or (len(piece) == 1 and is_han(piece) and fold(piece) == piece)
    ]
    basics = [*SPECIAL_PIECES, LINE_BREAK, *punctuation]
    basics += [prefix + character for prefix in ("", "##") for character in ascii_lowercase + digits]
    folded = [fold(text) for text in texts]
    characters = sorted({character for text in folded for character in text if not character.isspace()})
    whole = build_tokenizer([*basics, *characters, *usable])
    needed = sorted({piece for text in folded for piece in whole.encode(text).tokens})
    return [*basics, *needed, *islice(usable, _COMMON_PIECES)]


def build_tokenizer(pieces: Sequence[str]) -> Tokenizer:
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}
    # The cap on a word's length keeps a window within the encoder's 512 positions.
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token=SPECIAL_PIECES[UNKNOWN], max_input_chars_per_word=20))
    tokenizer.normalizer = normalizers.Replace(Regex(r"\n\s*"), LINE_BREAK)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(WORD), "removed", invert=True)
    return tokenizer


@torch.no_grad()
def _strongest_neurons(
    encoder: BertModel, tokenizer: Tokenizer, texts: Sequence[str], keep: int
) -> dict[str, torch.Tensor]:
    """Feed-forward weights cut to the neurons that move the output most; the rest leave their mean in the bias."""
    activations: list[list[torch.Tensor]] = [[] for _ in encoder.encoder.layer]
    for seen, layer in zip(activations, encoder.encoder.layer, strict=True):
        layer.get_submodule("intermediate").register_forward_hook(lambda _, __, out, seen=seen: seen.append(out[0]))
    for text in texts[:: max(len(texts) // 200, 1)]:
        words = Words.of(fold(text), tokenizer)
        encoder(torch.tensor([network_input(words, next(windows(words, lambda _: [])))[0]]))

    weights, cut = encoder.state_dict(), {}
    for number, seen in enumerate(activations):
        inner, outer = (f"encoder.layer.{number}.{part}.dense" for part in ("intermediate", "output"))
        values, outgoing = torch.cat(seen), weights[f"{outer}.weight"]
        kept, dropped = (values.std(0) * outgoing.norm(dim=0)).argsort(descending=True).tensor_split([keep])
        cut[f"{inner}.weight"], cut[f"{inner}.bias"] = weights[f"{inner}.weight"][kept], weights[f"{inner}.bias"][kept]
        cut[f"{outer}.weight"] = outgoing[:, kept]
        cut[f"{outer}.bias"] = weights[f"{outer}.bias"] + outgoing[:, dropped] @ values.mean(0)[dropped]
    return cut
