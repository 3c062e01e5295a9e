"""CoNLL columns: a token first, its tag last, and a blank line after each note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from hsystem.core.errors import InputError
from hsystem.core.folding import is_han
from hsystem.ner.annotations import AnnotatedNote
from hsystem.ner.corpora.collector import Collector, Mark
from hsystem.ner.corpora.source import CorpusFile
from hsystem.ner.corpora.tokens import pieces

_TAG = re.compile(r"O|[BIESMLU][-_]\S+")  # BMES and BILOU are BIOES under other letters.
_COLUMN = re.compile(r"[^ \t]+")
_CHINESE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_PAUSE = re.compile("[，。；！？;]|(?<![0-9]),")
_LINES_TO_RECOGNISE = 50
_LONGEST_WORD, _LONGEST_NAME = 4, 20  # In Chinese characters.


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    token: str
    tag: str


def recognises(source: CorpusFile) -> bool:
    lines = islice((line for line in source.lines if line.strip() and line[0] != "#"), _LINES_TO_RECOGNISE)
    tagged = [_tagged(line) is not None for line in lines]
    return any(tagged) and 2 * sum(tagged) >= len(tagged)


def read(source: CorpusFile, collector: Collector) -> None:
    if source.text.strip() and not any(map(_tagged, source.lines)):
        raise InputError(f"{source.at(1)}: no line has a tag: write a token, a space and O, B-x or I-x on each")
    for rows in filter(None, _blocks(source, collector)):
        for row in rows:
            if _is_a_sentence(row, len(rows) == 1 and " -X- " in source.lines[row.line - 1]):
                raise InputError(
                    f"{source.at(row.line)}: one tag covers a whole clause, as when Label Studio writes Chinese as "
                    "CoNLL: export JSON instead, or put each character on its own line"
                )
        text, places = _join([row.token for row in rows])
        marks = [
            Mark(source.at(rows[first].line), [(places[first][0], places[last][1])], rows[first].tag[2:])
            for first, last in _mentions(rows, collector)
        ]
        collector.add(AnnotatedNote(text, ()), marks)


def _is_a_sentence(row: _Row, is_whole_task: bool) -> bool:
    """A tool that splits at spaces leaves Chinese whole, and the mention's place in it is lost."""
    characters = sum(map(is_han, row.token)) if row.tag != "O" else 0
    too_long = characters > (_LONGEST_WORD if is_whole_task else _LONGEST_NAME)
    return too_long or bool(characters and _PAUSE.search(row.token))


def _tagged(line: str) -> tuple[str, str] | None:
    columns = _COLUMN.findall(line.rstrip())
    if not columns or not _TAG.fullmatch(columns[-1]):
        return None
    if len(columns) > 1:
        return columns[0], columns[-1]
    return (" ", columns[0]) if line[0] in " \t" or columns[0] != "O" else None


def _blocks(source: CorpusFile, collector: Collector) -> Iterator[list[_Row]]:
    rows: list[_Row] = []
    for number, line in enumerate(source.lines, 1):
        if not line.strip() or line.startswith("-DOCSTART-"):
            yield rows
            rows = []
        elif tagged := _tagged(line):
            rows.append(_Row(number, *tagged))
        elif line.startswith("# ") and not rows:
            collector.counts["comment lines left out"] += 1
        elif len(line.split()) == 1:
            collector.counts["lines with no tag read as O"] += 1
            rows.append(_Row(number, line.strip(), "O"))
        else:
            raise InputError(f"{source.at(number)}: the last column is not a tag: use O, B-x, I-x, E-x or S-x")
    yield rows


def _join(tokens: list[str]) -> tuple[str, list[tuple[int, int]]]:
    # Chinese corpora put each digit and Latin letter on its own line too, and those are not words.
    in_words = any(len(token) > 1 for token in tokens) and not any(map(_CHINESE.search, tokens))
    parts, places, end, previous = [], [], 0, " "
    for token in tokens:
        edges = previous[-1] + token[0]
        is_word = in_words or len(previous) > 1 or len(token) > 1
        gap = " " if is_word and not _CHINESE.search(edges) and not any(map(str.isspace, edges)) else ""
        parts.append(gap + token)
        end += len(gap) + len(token)
        places.append((end - len(token), end))
        previous = token
    return "".join(parts), places


def _mentions(rows: list[_Row], collector: Collector) -> list[tuple[int, int]]:
    """The first and last row of each mention."""
    mentions: list[tuple[int, int]] = []
    open_label = None
    for index, row in enumerate(rows):
        place, label = row.tag[0], row.tag[2:]
        if place in "IMEL" and label == open_label:
            mentions[-1] = (mentions[-1][0], index)
        elif place != "O":
            collector.counts["spans that begin without a B tag"] += place in "IMEL"
            mentions.append((index, index))
        open_label = label if place in "BIM" else None
    return mentions


def render(notes: list[AnnotatedNote], *, bioes: bool) -> bytes:
    return "".join("".join(_lines(note, bioes)) + "\n" for note in notes).encode()


def _lines(note: AnnotatedNote, bioes: bool) -> Iterator[str]:
    stretches = [(piece.split(), span) for piece, span in pieces(note)]
    # Words of one letter each would be read back as characters, and lose their spaces.
    if _CHINESE.search(note.text) or all(len(word) == 1 for words, _ in stretches for word in words):
        stretches = [(list(re.sub(r"[^\S\u3000\xa0]", " ", piece)), span) for piece, span in pieces(note)]
    for tokens, span in stretches:
        for index, token in enumerate(tokens):
            closes = bioes and index == len(tokens) - 1
            place = ("S" if closes else "B") if index == 0 else ("E" if closes else "I")
            yield f"{token} {place}-{span.label}\n" if span else f"{token} O\n"
