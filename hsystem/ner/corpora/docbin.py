"""spaCy's DocBin. The id and the assertions travel in each document's user data."""

import re
from importlib import import_module
from types import ModuleType
from typing import Any

from hsystem.core.errors import InputError
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark, attribute_words, read_attributes
from hsystem.ner.corpora.source import CorpusFile
from hsystem.ner.corpora.tokens import pieces

_TOKEN = re.compile(r"(\d+(?:\.\d+)?|[A-Za-zÀ-ÿ]+|\S|\s+)( ?)")
_ID = "hsystem_id"
_ASSERTION = "hsystem_assertion_at_{}"


def _spacy() -> ModuleType:
    try:
        return import_module("spacy")
    except ImportError:
        raise InputError('the docbin format needs spaCy: run pip install ".[train]"') from None


def read(source: CorpusFile, collector: Collector) -> None:
    spacy, data = _spacy(), source.path.read_bytes()
    try:
        docs = list(spacy.tokens.DocBin(store_user_data=True).from_bytes(data).get_docs(spacy.vocab.Vocab()))
        notes = [(doc.text, [*doc.ents] or [*doc.spans.get("sc", [])], doc.user_data) for doc in docs]
    except Exception:  # zlib, msgpack, NumPy and spaCy each raise their own kinds for a damaged file.
        raise InputError(f"{source.path} is not a DocBin, or is damaged: save it again with DocBin.to_disk") from None
    for number, (text, entities, extras) in enumerate(notes, 1):
        where, marks = f"{source.path}, document {number}", []
        for entity in entities:
            name = extras.get(_ASSERTION.format(entity.start_char))
            attributes = None if name is None else read_attributes(str(name).split(), entity.label_, where)
            marks.append(Mark(where, [(entity.start_char, entity.end_char)], entity.label_, attributes=attributes))
        collector.add(AnnotatedNote(text, (), str(extras.get(_ID, ""))), marks)


def render(notes: list[AnnotatedNote]) -> bytes:
    spacy = _spacy()
    vocab = spacy.vocab.Vocab()
    docs = (_doc(note, spacy, vocab) for note in notes)
    return bytes(spacy.tokens.DocBin(store_user_data=True, docs=docs).to_bytes())


def _doc(note: AnnotatedNote, spacy: ModuleType, vocab: Any) -> Any:
    words: list[str] = []
    spaces: list[bool] = []
    entities = []
    for piece, span in pieces(note):
        if not span and piece.startswith(" ") and spaces and not spaces[-1]:  # spaCy keeps it with the token before.
            spaces[-1], piece = True, piece[1:]
        first = len(words)
        for word, space in _TOKEN.findall(piece):
            words.append(word)
            spaces.append(bool(space))
        if span:
            entities.append((first, len(words), span.label))
    doc = spacy.tokens.Doc(vocab, words=words, spaces=spaces)
    doc.set_ents([spacy.tokens.Span(doc, *entity) for entity in entities])
    doc.user_data[_ID] = note.id
    doc.user_data.update(
        {_ASSERTION.format(span.start): " ".join(attribute_words(span)) for span in note.spans if span.assertion}
    )
    return doc
