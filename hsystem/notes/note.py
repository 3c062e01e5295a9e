"""A checked note, with its sentences and clauses."""

import re
from bisect import bisect_right

from hsystem.core.decoding import NOT_TEXT
from hsystem.core.errors import InputError
from hsystem.core.folding import fold
from hsystem.core.limits import NOTE_CHARACTERS
from hsystem.core.results import Evidence, Language
from hsystem.notes.layout import lay_out
from hsystem.notes.layout.patterns import lazy
from hsystem.notes.layout.words import SENTENCES

# A full stop ends nothing inside a number (2. 5 mm) or initials (p.o.), or after a list's numeral.
_SENTENCE_END = re.compile(
    r"。|;|!|\n|\.(?![0-9]|[a-z]\.)(?<!\.[a-z]\.)(?<![:;,\n][0-9]\.)(?!(?<=[0-9]\.) [0-9]+ ?(?:mm|cm|ml)\b)"
)
_COMMA = re.compile(r",(?!(?<=[0-9],)[0-9])|\|")  # A form has bars in their place.
_HAN = lazy("[\u3400-\u9fff][\u3400-\u9fff]*")
_SPACE_FOR_COMMA = lazy(" (?<=[\u3400-\u9fff] )(?= ?[\u3400-\u9fff])")  # As in hurried Chinese.
_SHORTENED = (*SENTENCES.abbreviations, *SENTENCES.short_forms)
_WORD = re.compile("[a-z][a-z]*")
_LAST_WORD = re.compile(r"\b[a-z]+\Z")
_CAPITALISED = re.compile(r"\s{0,8}[A-Z][a-z]")


class Note:
    """`text` is the original. `folded` is its laid-out view, and every position given to a method is in that."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"a note must be text, not {type(text).__name__}")
        if len(text) >= NOTE_CHARACTERS:
            raise InputError(f"the note has {len(text):,} characters; it must be under {NOTE_CHARACTERS:,}")
        if NOT_TEXT.search(text):
            raise InputError("the note holds binary data, or text in another encoding: give plain text, in UTF-8")
        self.text = text
        self.layout = lay_out(text)
        self.folded = self.layout.text
        if not self.folded.strip() and not fold(text).strip():
            raise InputError("the note is empty")
        han = 0 if self.folded.isascii() else sum(map(len, _HAN.findall(self.folded)))
        self.language: Language = "zh" if han and 2 * han > len(_WORD.findall(self.folded)) else "en"
        self._sentence_ends = [end.end() for end in _SENTENCE_END.finditer(self.folded) if not self._abbreviates(end)]
        commas = [*_COMMA.finditer(self.folded), *(_SPACE_FOR_COMMA.finditer(self.folded) if han else ())]
        self._clause_ends = sorted(self._sentence_ends + [comma.end() for comma in commas])

    def _abbreviates(self, stop: re.Match[str]) -> bool:
        if stop[0] != "." or not self.folded.endswith(_SHORTENED, 0, stop.start()):
            return False
        if not (word := _LAST_WORD.search(self.folded, max(stop.start() - 10, 0), stop.start())):
            return False
        if word[0] in SENTENCES.short_forms:  # "No sig. shift", but "Bleed not sig. Takes warfarin."
            return not _CAPITALISED.match(self.text, self.layout.to_original(*stop.span())[1])
        return word[0] in SENTENCES.abbreviations

    def sentence_at(self, position: int) -> int:
        return bisect_right(self._sentence_ends, position)

    def clause_at(self, position: int) -> int:
        return bisect_right(self._clause_ends, position)

    def quote(self, start: int, end: int, document: int = 0) -> Evidence:
        start, end = self.layout.to_original(start, end)
        return Evidence(start=start, end=end, text=self.text[start:end], document=document)
