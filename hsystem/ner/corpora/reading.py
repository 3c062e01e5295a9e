"""A corpus from a file or a folder."""

from collections.abc import Callable
from pathlib import Path

from hsystem.core.errors import InputError
from hsystem.ner.corpora import brat, ccks, conll, docbin, doccano, jsonl, label_studio, marked
from hsystem.ner.corpora.collector import Collector, Corpus
from hsystem.ner.corpora.formats import FORMATS, SUFFIXES, detect
from hsystem.ner.corpora.source import CorpusFile

_READERS: dict[str, Callable[[CorpusFile, Collector], None]] = {
    "jsonl": jsonl.read,
    "conll": conll.read,
    "bioes": conll.read,
    "brat": brat.read,
    "label-studio": label_studio.read,
    "doccano": doccano.read,
    "docbin": docbin.read,
    "ccks": ccks.read,
    "marked": marked.read,
}


def read_corpus(path: Path, format: str | None = None, *, skip_bad: bool = False, unchecked: bool = False) -> Corpus:
    """Notes whose spans are sorted and do not overlap. `skip_bad` counts a faulty span instead of refusing it.

    Notes that nobody has checked would only teach a tagger its own mistakes, and are left out unless `unchecked`.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"'{format}' is not a format: choose one of {', '.join(FORMATS)}")
    collector = Collector(skip_bad)
    try:
        if path.is_dir():
            _read_folder(path, format, collector)
        else:
            _read_file(CorpusFile(path), format, collector)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read ({error.strerror}): check the path") from None
    if not collector.notes:
        raise InputError(f"{path} holds no annotated notes: check the path, or export them again")
    if not unchecked:
        collector.counts["notes left out as not yet checked"] += sum(not note.checked for note in collector.notes)
        collector.notes = [note for note in collector.notes if note.checked]
    if not collector.notes:
        raise InputError(f"no note in {path} is checked yet: open it in the page's Annotate view, and check some")
    return collector.corpus()


def _read_file(source: CorpusFile, format: str | None, collector: Collector) -> None:
    if format := format or detect(source):
        _READERS[format](source, collector)
    elif source.text.strip():
        raise InputError(f"{source.path} is in no known annotation format: use one of {', '.join(FORMATS)}")


def _read_folder(folder: Path, format: str | None, collector: Collector) -> None:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    standoffs = [path for path in files if path.suffix == ".ann"]
    if format == "brat" or (format is None and standoffs):
        for path in standoffs:
            brat.read(CorpusFile(path), collector)
        texts = {path.with_suffix(".ann") for path in files if path.suffix == ".txt"}
        collector.counts["texts left out for want of an .ann file"] += len(texts.difference(standoffs))
        return
    for source in (CorpusFile(path) for path in files if path.suffix.lower() in SUFFIXES):
        if found := detect(source):
            _READERS[format or found](source, collector)
        else:
            collector.counts["files left out as in no annotation format"] += 1
