"""Annotated notes in the formats of other tools."""

from hsystem.ner.corpora.collector import Corpus
from hsystem.ner.corpora.formats import FORMATS
from hsystem.ner.corpora.reading import read_corpus
from hsystem.ner.corpora.writing import write_corpus

__all__ = ["FORMATS", "Corpus", "read_corpus", "write_corpus"]
