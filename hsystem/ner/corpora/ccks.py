"""The JSON of the CCKS tasks on Chinese medical records (2019 and 2020). Its offsets exclude the end."""

from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark
from hsystem.ner.corpora.records import read_records
from hsystem.ner.corpora.source import CorpusFile

TEXT_KEY = "originalText"


def read(source: CorpusFile, collector: Collector) -> None:
    for record in read_records(source):
        marks = (
            Mark(span.where, [(span.get("start_pos", int), span.get("end_pos", int))], span.get("label_type", str))
            for span in record.children("entities")
        )
        collector.add(AnnotatedNote(record.get(TEXT_KEY, str), (), record.id()), marks)
