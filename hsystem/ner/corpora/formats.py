"""The formats, and how to tell which one a file is in."""

from hsystem.ner.corpora import ccks, conll, doccano, marked
from hsystem.ner.corpora.records import read_records
from hsystem.ner.corpora.source import CorpusFile

FORMATS = ("jsonl", "conll", "bioes", "brat", "label-studio", "doccano", "docbin", "ccks", "marked")

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_CONLL_SUFFIXES = {".conll", ".bio", ".bioes", ".bmes", ".iob", ".iob2"}
SUFFIXES = {".spacy", ".docbin", ".txt", ".tsv", *_JSON_SUFFIXES, *_CONLL_SUFFIXES}


def detect(source: CorpusFile) -> str | None:
    suffix = source.path.suffix.lower()
    if suffix in (".spacy", ".docbin"):
        return "docbin"
    if suffix == ".ann" or (suffix == ".txt" and source.path.with_suffix(".ann").is_file()):
        return "brat"
    if marked.recognises(source):
        return "marked"
    # Before JSON, since the first token may be a bracket.
    if suffix in _CONLL_SUFFIXES or conll.recognises(source):
        return "conll"
    if suffix in _JSON_SUFFIXES or "".join(source.text[:200].split()).startswith(('{"', "[{")):
        return _json_format(source)
    return None


def _json_format(source: CorpusFile) -> str:
    fields = next((record.fields for record in read_records(source)), {})
    if "spans" in fields:
        return "jsonl"
    if ccks.TEXT_KEY in fields:
        return "ccks"
    if isinstance(fields.get("data"), dict):
        return "label-studio"
    return "doccano" if any(key in fields for key in doccano.SPAN_KEYS) else "jsonl"
