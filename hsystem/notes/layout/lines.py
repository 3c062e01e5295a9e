"""A line on its way into the view, and Markdown's headings and rules."""

import re
from typing import NamedTuple

from hsystem.notes.layout.traced import Traced

RULE = re.compile(r"[\s|+:]*+[-=_*─━═—][-=_*─━═—\s|+:┼├┤┬┴┌┐└┘]{2,}+|\s*[┌├└][─┼┬┴]+[┐┤┘]\s*")
_HASHES = re.compile(r" {0,3}(?:#{2,6} ?|# )(?=\S)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")
_LONGEST_TITLE = 40


class NoteLine(NamedTuple):
    words: Traced
    is_whole: bool = False  # A table's row or a title, which is never joined to another line.
    is_title: bool = False
    may_go_on: bool = False  # The next word would not have fitted, yet nothing shows that it belongs here.
    likely_goes_on: bool = False  # The same, and the note is wrapped elsewhere or the words are mid-phrase.

    def with_words(self, words: Traced) -> "NoteLine":
        return self if words is self.words else self._replace(words=words)


def with_titles(lines: list[NoteLine]) -> list[NoteLine]:
    """A rule becomes a blank line, unless it underlines a title."""
    read: list[NoteLine] = []
    for line in lines:
        text = line.words.text
        if line.is_whole or not text:
            read.append(line)
        elif hashes := _HASHES.match(text):
            title = line.words[hashes.end() :].strip("# ")
            # Doctors also list problems with one mark, as in "# AF, on warfarin".
            is_title = "##" in hashes[0] or _may_be_title(title.text)
            read.append(NoteLine(title, True, True) if is_title else line)
        elif not RULE.fullmatch(text):
            read.append(line)
        elif _UNDERLINE.fullmatch(text) and read and _may_be_title(read[-1].words.text):
            read[-1] = NoteLine(read[-1].words, True, True)
        else:
            read.append(NoteLine(line.words[:0]))
    return read


def _may_be_title(text: str) -> bool:
    return 0 < len(text.strip()) <= _LONGEST_TITLE and not re.search(r"[0-9,.，。]|[:：]\s*\S", text)
